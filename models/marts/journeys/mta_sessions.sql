{{ config(materialized='view') }}
{%- set timezone = get_run_config().settings.timezone %}

{%- if has_events() %}
with session_events as (
    select *, count(touch_code) over (partition by user_key order by step_id rows unbounded preceding) as session_number
    from {{ ref_in_view('mta_timeline') }}
    where origin_id is not null
),

sessions as (
    select
        session_number,
        min(step_id) as step_id,
        min(occurred_us) as started_us,
        max(occurred_us) as ended_us,
        count(*) as events,
        max(case when touch_code is not null then origin_id end) as origin_id
    from session_events
    group by user_key, session_number
),

journey_steps as (
    select user_id, journey_number, {{ unnest_array(generate_range('journey_id', 'last_touch_step_id')) }} as step_id
    from ({{ select_numbered_journeys() }})
)

select
    journey_steps.user_id,
    sessions.session_number,
    journey_steps.journey_number,
    {{ to_local_time('sessions.started_us', timezone) }} as started_at,
    {{ to_local_time('sessions.ended_us', timezone) }} as ended_at,
    sessions.events,
    channels.channel,
    origins.campaign,
    origins.landing_page,
    origins.is_unknown
from sessions
inner join journey_steps on sessions.step_id = journey_steps.step_id
inner join {{ ref_in_view('mta_origins') }} as origins on sessions.origin_id = origins.origin_id
inner join {{ ref_in_view('mta_channels') }} as channels on origins.channel_id = channels.channel_id
{%- else %}
{{ select_no_rows() }}
{%- endif %}

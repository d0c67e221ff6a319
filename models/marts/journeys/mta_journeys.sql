{{ config(materialized='view') }}
{%- set timezone = get_run_config().settings.timezone %}

{%- if has_events() %}
with journeys as (
    {{ select_numbered_journeys() }}
),

touches as (
    select steps.journey_id, timeline.occurred_us, row_number() over (partition by steps.journey_id order by steps.step_id) as touch_number
    from (
        select journey_id, {{ unnest_array(generate_range('journey_id', 'last_touch_step_id')) }} as step_id
        from {{ ref_in_view('mta_journey_paths') }}
        where journey_id > 0
    ) as steps
    inner join {{ ref_in_view('mta_timeline') }} as timeline on steps.step_id = timeline.step_id
    where timeline.touch_code is not null
)

select
    journeys.user_id,
    journeys.journey_number,
    {{ to_local_time('touches.occurred_us', timezone) }} as started_at,
    {{ to_local_time('journeys.ended_us', timezone) }} as ended_at,
    {{ format_channels(transform_array('journeys.touch_codes', 'code', 'abs(code)'), ' > ') }} as path,
    {{ get_array_length('journeys.touch_codes') }} as touches,
    journeys.expired_touches,
    journeys.conversions > 0 as is_converting,
    journeys.conversions,
    journeys.revenue
from journeys
inner join touches on journeys.journey_id = touches.journey_id and journeys.expired_touches + 1 = touches.touch_number
cross join {{ ref_in_view('mta_channel_arrays') }}
where journeys.is_counted
{%- else %}
{{ select_no_rows() }}
{%- endif %}

{{ config(materialized='view', enabled=has_events(), tags='mta_reads_input') }}
{%- set run = get_run_config() %}

-- Rule 1: a row is a click, a conversion, a click and then a conversion, or only keeps a session open.
with activity as (
    select
        events.user_id,
        events.occurred_us,
        events.sequence_number,
        events.session_id,
        origins.origin_id,
        origins.touch_code as click_code,
        origins.channel_type = 'known' as is_known,
        cast(null as bigint) as order_id
    from {{ ref('mta_duck', 'stg_mta_events') }} as events
    inner join {{ ref('mta_duck', 'mta_origins') }} as origins
        on {{ match_columns('events', 'origins', get_origin_columns(run)) }}
    where origins.channel_type <> 'excluded' and (origins.is_click_when_converting or not events.is_conversion)

    union all

    select user_id, occurred_us, sequence_number, null, null, null, false, order_id
    from {{ ref('mta_duck', 'stg_mta_orders') }}
    where not is_repeat
)

select
    users.user_key,
    activity.occurred_us,
    {{ 'activity.sequence_number,' if has_role(run.inputs.events, 'sequence') }}
    {{ 'activity.session_id,' if has_role(run.inputs.events, 'session_id') }}
    activity.origin_id,
    activity.click_code,
    activity.is_known,
    activity.order_id
from activity
inner join {{ ref('mta_duck', 'stg_mta_users') }} as users on activity.user_id = users.user_id

{{ config(materialized='ephemeral', enabled=has_events()) }}
{%- set settings = get_run_config().settings %}

with timeline as (
    select * from {{ ref('mta_duck', 'mta_timeline') }} where {{ is_in_batch('user_key') }}
),

steps as (
    select
        *,
        {{ get_previous_value('order_id') }} is not null as follows_order,
        {{ is_after_inactivity(settings) }} as is_reset
    from {{ sort_by_user('timeline', ['step_id']) }}
),

-- Rule 3: a segment of steps ends at a conversion or a reset. A segment with a touch is a journey.
journey_segments as (
    select * from {{ forward_fill_columns('steps', segment_id='case when is_reset or follows_order then step_id end') }}
),

-- Rule 5: an order belongs to the journey of the last touch, if that touch is within the lookback.
journey_steps as (
    select * from {{ forward_fill_columns(
        'journey_segments',
        last_journey_id='case when touch_code is not null then segment_id when is_reset then 0 end',
        last_touch_us='case when touch_code is not null then occurred_us end',
    ) }}
)

select
    step_id,
    user_key,
    occurred_us,
    origin_id,
    touch_code,
    order_id,
    nullif(last_journey_id, 0) as journey_id,
    last_journey_id > 0 and occurred_us - last_touch_us <= {{ get_lookback_micros(settings) }} as is_within_lookback,
    case
        when {{ get_previous_value('touch_code') }} is not null and {{ get_previous_value('last_journey_id') }} = last_journey_id
            then occurred_us - {{ get_previous_value('occurred_us') }}
    end as gap_us
from journey_steps
where touch_code is not null or order_id is not null

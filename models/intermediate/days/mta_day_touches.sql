{{ config(materialized='ephemeral', enabled=has_causal()) }}
{%- set settings = get_run_config().settings %}

with touches as (
    select
        user_key,
        {{ to_day_number(to_local_date('occurred_us', settings)) }} as day_number,
        abs(touch_code) as channel_id,
        min(occurred_us) as first_us,
        max(occurred_us) as last_us
    from {{ ref('mta_duck', 'mta_timeline') }}
    where touch_code is not null
    group by 1, 2, 3
),

order_days as (
    select user_key, day_number, max(occurred_us) as last_us
    from {{ ref('mta_duck', 'mta_user_orders') }}
    group by user_key, day_number
),

-- is_after_orders is null on a day without an order.
ordered_touches as (
    select touches.*, touches.first_us > order_days.last_us as is_after_orders
    from touches
    left join order_days on touches.user_key = order_days.user_key and touches.day_number = order_days.day_number
),

-- An ad counts for its whole day, or buyers would seem to see fewer ads than others do. The exception is a channel
-- that orders trigger, such as a receipt: on days with an order, it comes second far more often than chance allows.
channel_timing as (
    select channel_id, count_if(is_after_orders) > 2 * count_if(not is_after_orders) as follows_orders
    from ordered_touches
    group by channel_id
)

select
    ordered_touches.user_key,
    ordered_touches.day_number,
    ordered_touches.channel_id,
    ordered_touches.last_us,
    case
        when channels.channel_type = 'direct' then 'visit'
        when ordered_touches.is_after_orders and channel_timing.follows_orders then 'reaction'
        else 'ad'
    end as activity_type
from ordered_touches
inner join channel_timing on ordered_touches.channel_id = channel_timing.channel_id
inner join {{ ref('mta_duck', 'mta_channels') }} as channels on ordered_touches.channel_id = channels.channel_id

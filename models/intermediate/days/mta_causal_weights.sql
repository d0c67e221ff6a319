{{ config(enabled=has_causal()) }}
{%- set settings = get_run_config().settings %}

with orders as (
    select order_id, user_key, journey_id, occurred_us, {{ to_day_number('order_date') }} as day_number
    from {{ ref('mta_duck', 'mta_credited_orders') }}
),

-- The part of an order that each recent ad caused.
lifts as (
    select
        orders.order_id,
        orders.journey_id,
        days.channel_id,
        days.day_number - days.lag_days as ad_day,
        days.lag_days = 0 as is_same_day,
        fit.value as lift
    from orders
    inner join {{ ref('mta_duck', 'mta_converting_days') }} as days
        on orders.user_key = days.user_key and orders.day_number = days.day_number
    inner join {{ ref('mta_duck', 'mta_causal_fit') }} as fit on days.row_id = fit.cohort_id
    where fit.record = 'weight'
),

-- Only the journey's own touches are eligible.
touches as (
    select journey_id, touch_number, channel_id, {{ to_day_number(to_local_date('occurred_us', settings)) }} as ad_day
    from {{ ref('mta_duck', 'mta_converting_touches') }}
),

touch_lifts as (
    select
        lifts.*,
        touches.touch_number,
        lifts.lift / count(*) over (partition by lifts.order_id, lifts.channel_id, lifts.ad_day) as touch_lift
    from lifts
    left join touches on lifts.journey_id = touches.journey_id and lifts.channel_id = touches.channel_id and lifts.ad_day = touches.ad_day
),

-- A channel's eligible touches get all its lift. On the ad's own day, that is a mean over orders before and after it.
scaled_weights as (
    select *
    from (
        select
            order_id,
            journey_id,
            touch_number,
            touch_lift * sum(touch_lift) over channel_lifts
            / sum(case when touch_number is not null then touch_lift end) over channel_lifts as weight
        from touch_lifts
        window channel_lifts as (partition by channel_id, is_same_day)
    )
    where touch_number is not null
),

capped_weights as (
    select journey_id, touch_number, weight / greatest(sum(weight) over (partition by order_id), 1) as weight
    from scaled_weights
),

-- The baseline, touch 0, gets each whole order minus what the touches earn.
all_weights as (
    select journey_id, touch_number, weight from capped_weights
    union all
    select journey_id, 0, -weight from capped_weights
    union all
    select journey_id, 0, 1e0 from orders
)

select journey_id, touch_number, greatest(sum(weight), 0) as weight
from all_weights
group by journey_id, touch_number

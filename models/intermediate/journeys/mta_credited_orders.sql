{{ config(enabled=has_events()) }}

with journey_orders as (
    select journey_id, user_key, {{ unnest_array('order_ids') }} as order_id
    from {{ ref('mta_duck', 'mta_journey_paths') }}
    where conversions > 0
)

select
    orders.order_id,
    journey_orders.journey_id,
    journey_orders.user_key,
    orders.user_id,
    orders.conversion_id,
    orders.occurred_us,
    orders.order_date,
    orders.revenue
from journey_orders
inner join {{ ref('mta_duck', 'stg_mta_orders') }} as orders on journey_orders.order_id = orders.order_id

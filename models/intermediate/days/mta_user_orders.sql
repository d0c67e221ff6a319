{{ config(materialized='view', enabled=has_causal()) }}

select users.user_key, {{ to_day_number('orders.order_date') }} as day_number, orders.occurred_us, orders.revenue
from {{ ref_in_view('stg_mta_orders') }} as orders
inner join {{ ref_in_view('stg_mta_users') }} as users on orders.user_id = users.user_id
where not orders.is_repeat

-- Which touches led to the largest order, and how does each method split its revenue?
with largest_order as (
    select
        user_id,
        conversion_number
    from mta_touch_credits
    where user_id is not null
    group by user_id, conversion_number, method
    order by round(sum(revenue), 6) desc, user_id asc, conversion_number asc
    limit 1
)

pivot (select * from mta_touch_credits inner join largest_order using (user_id, conversion_number))
on method
using coalesce(sum(revenue), 0)
group by user_id, touch_number, touched_at, channel
order by touch_number, channel

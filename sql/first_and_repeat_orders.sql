-- Which channels bring a user's first conversion in the data, and which bring the later ones?
select
    channel,
    coalesce(sum(conversions) filter (where conversion_number = 1), 0) as first_conversions,
    coalesce(sum(conversions) filter (where conversion_number > 1), 0) as repeat_conversions
from mta_touch_credits
where method = 'consensus' and user_id is not null
group by channel
order by channel

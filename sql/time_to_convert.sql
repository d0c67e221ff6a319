-- How many days pass between a journey's first touch and its conversion?
with conversion_delays as (
    select date_sub('day', started_at, ended_at) as whole_days
    from mta_journeys
    where is_converting
)

select
    whole_days,
    count(*) as journeys,
    sum(count(*)) over (order by whole_days) / sum(count(*)) over () as share_converted_by_then
from conversion_delays
group by whole_days
order by whole_days

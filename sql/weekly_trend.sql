-- How do each channel's credit and share move from week to week?
select
    cast(date_trunc('week', date) as date) as week,
    channel,
    sum(conversions) as conversions,
    sum(revenue) as revenue,
    sum(conversions) / sum(sum(conversions)) over (partition by week) as share
from mta_attribution_daily
where method = 'consensus'
group by week, channel
order by week, channel

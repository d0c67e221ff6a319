-- How far does each channel's credit depend on the treatment of direct traffic?
pivot (select * from mta_attribution_variants where method = 'consensus')
on direct_variant
using coalesce(sum(conversions), 0)
group by channel
order by channel

{%- set run = get_run_config() %}

with attribution as (
    select * from {{ ref('mta_duck', 'mta_attribution') }} where {{ 'true' if run.inputs.spend else 'false' }}
),

spend as (
    select channel, sum(spend) as spend from {{ ref('mta_duck', 'mta_channel_spend') }} where is_counted group by channel
),

grid as (
    select methods.method, spend.channel, spend.spend
    from (select distinct method from attribution) as methods
    cross join spend
),

returns as (
    select
        grid.method,
        grid.channel,
        grid.spend,
        coalesce(attribution.conversions, 0) as conversions,
        coalesce(attribution.revenue, 0) as revenue,
        intervals.conversions_below,
        intervals.conversions_above,
        intervals.revenue_below,
        intervals.revenue_above
    from grid
    left join attribution on grid.method = attribution.method and grid.channel = attribution.channel
    left join ({{ select_headline_intervals() }}) as intervals
        on grid.method = intervals.method and grid.channel = intervals.channel
)

select
    method,
    channel,
    spend,
    conversions,
    revenue,
    revenue / nullif(spend, 0) as roas,
    case
        when revenue >= 0 and revenue < revenue_below then 0 else revenue - revenue_below
    end / nullif(spend, 0) as roas_low,
    (revenue + revenue_above) / nullif(spend, 0) as roas_high,
    spend / nullif(conversions, 0) as cpa,
    spend / nullif(conversions + conversions_above, 0) as cpa_low,
    case when conversions > conversions_below then spend / (conversions - conversions_below) end as cpa_high
from returns
order by method, channel

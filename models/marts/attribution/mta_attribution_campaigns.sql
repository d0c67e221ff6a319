{%- if has_events() %}
with credit as (
    select
        method,
        channel,
        campaign,
        sum(conversions) as conversions,
        sum(revenue) as revenue
    from {{ ref('mta_duck', 'mta_attribution_daily') }}
    group by method, channel, campaign
),

methods as (
    select distinct method from credit
),

spend as (
    select methods.method, spend.channel, spend.campaign, sum(spend.spend) as spend
    from {{ ref('mta_duck', 'mta_channel_spend') }} as spend
    cross join methods
    where spend.is_counted and spend.campaign is not null
    group by methods.method, spend.channel, spend.campaign
),

campaigns as (
    select method, channel, campaign, 1 as preference, conversions, revenue, null as spend from credit
    union all
    select method, channel, campaign, 2 as preference, 0, 0, spend from spend
),

-- Spellings of a campaign that differ in case are one campaign, spelt as in the events.
merged_campaigns as (
    select
        method,
        channel,
        coalesce(min(case when preference = 1 then campaign end), min(campaign)) as campaign,
        sum(conversions) as conversions,
        sum(revenue) as revenue,
        sum(spend) as spend
    from campaigns
    group by method, channel, lower(campaign)
)

select
    *,
    conversions / sum(conversions) over (partition by method) as share,
    revenue / nullif(spend, 0) as roas,
    spend / nullif(conversions, 0) as cpa
from merged_campaigns
order by method, channel, campaign
{%- else %}
{{ select_no_rows() }}
{%- endif %}

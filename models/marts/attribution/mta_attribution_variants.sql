with method_credits as (
    select
        variants.direct_variant,
        variants.computed_variant,
        credits.method,
        credits.channel_id,
        sum(credits.conversions) / max(variants.draw_count) as conversions,
        sum(credits.revenue) / max(variants.draw_count) as revenue
    from {{ ref('mta_duck', 'mta_draw_credits') }} as credits
    inner join {{ ref('mta_duck', 'mta_variants') }} as variants on credits.computed_variant = variants.computed_variant
    group by variants.direct_variant, variants.computed_variant, credits.method, credits.channel_id
    {%- if has_consensus() %}
    union all
    select variants.direct_variant, variants.computed_variant, method, channel_id, conversions, revenue
    from {{ ref('mta_duck', get_consensus_model()) }} as consensus
    inner join {{ ref('mta_duck', 'mta_variants') }} as variants on consensus.computed_variant = variants.computed_variant
    where consensus.record = 'credit'
    {%- endif %}
),

credits as (
    select * from method_credits where {{ is_requested_method('method', get_run_config().settings) }}
),

-- Every real channel has a row, even with no credit. The others have one only where they have credit.
grid as (
    select methods.*, channels.channel_id, channels.channel, channels.channel_type
    from (select distinct direct_variant, computed_variant, method from credits) as methods
    cross join {{ ref('mta_duck', 'mta_channels') }} as channels
),

grid_credits as (
    select
        grid.*,
        coalesce(credits.conversions, 0) as conversions,
        coalesce(credits.revenue, 0) as revenue
    from grid
    left join credits
        on
            grid.direct_variant = credits.direct_variant
            and grid.method = credits.method
            and grid.channel_id = credits.channel_id
    where grid.channel_type in ('known', 'direct') or credits.conversions > 0
),

shares as (
    select
        *,
        coalesce(conversions / nullif(sum(conversions) over (partition by direct_variant, method), 0), 0) as share
    from grid_credits
)

select
    shares.direct_variant,
    shares.method,
    shares.channel,
    shares.conversions,
    shares.revenue,
    shares.share,
    case when intervals.method is not null then greatest(shares.share - intervals.share_below, 0) end as share_low,
    case when intervals.method is not null then least(shares.share + intervals.share_above, 1) end as share_high,
    intervals.missing_information as fraction_missing_information
from shares
left join {{ ref('mta_duck', 'mta_margins') }} as intervals
    on
        shares.computed_variant = intervals.computed_variant
        and shares.method = intervals.method
        and shares.channel_id = intervals.channel_id
order by shares.direct_variant, shares.method, shares.channel

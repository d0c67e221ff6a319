{%- set has_cohorts, cohort_counts = get_run_config().methods.cohort, ref('mta_duck', 'mta_cohort_counts') %}

-- The variances are between the journeys of one recorded path. Its completions inherit them.
with variances as (
    select
        path_id,
        conversions_squares / converting_count - power(conversions / converting_count, 2) as conversions_variance,
        revenue_squares / converting_count - power(revenue / converting_count, 2) as revenue_variance
    from {{ ref('mta_duck', 'mta_recorded_paths') }}
    where converting_count > 0
)

select
    paths.draw_partition,
    paths.path_id,
    paths.completion_number,
    paths.channel_ids,
    paths.touch_numbers,
    {{ 'cohorts.cohort_id' if has_cohorts else 'cast(0 as bigint) as cohort_id' }},
    paths.converting_count,
    paths.conversions,
    paths.revenue,
    variances.conversions_variance,
    variances.revenue_variance
from {{ ref('mta_duck', 'mta_variant_paths') }} as paths
inner join variances on paths.path_id = variances.path_id
{%- if has_cohorts %}
inner join {{ cohort_counts }} as cohorts
    on {{ match_columns('paths', 'cohorts', ['draw_partition', 'channel_set', 'stratum']) }} and cohorts.converting_count > 0
{%- endif %}
where paths.converting_count > 0

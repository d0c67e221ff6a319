{{ config(materialized='ephemeral', enabled=has_events()) }}
{%- set settings = get_run_config().settings %}
{%- set journey_paths = ref('mta_duck', 'mta_journey_paths') %}

with journeys as (
    select
        touch_codes,
        {{ 'covariate_ids,' if settings.covariates }}
        stratum,
        conversions,
        revenue,
        case when conversions > 0 then 0 else coalesce(weights.failure_weight, 1) end as failure_weight
    from {{ journey_paths }}
    cross join {{ ref('mta_duck', 'mta_period') }} as period
    left join {{ ref('mta_duck', 'mta_failure_weights') }} as weights
        on {{ to_gap_bin('period.last_us - ended_us', settings) }} = weights.gap_bin
    where is_counted
    union all
    -- Unexposed users.
    select {{ build_empty_array() }}, {{ build_empty_array() ~ ',' if settings.covariates }} stratum, 0, 0, 1
    from {{ ref('mta_duck', 'stg_mta_users') }} as users
    where
        users.listing_count > 0
        and not exists (select 1 from {{ journey_paths }} as journeys where journeys.user_key = users.user_key)
)

select
    touch_codes,
    {{ 'covariate_ids' if settings.covariates else build_empty_array() ~ ' as covariate_ids' }},
    {{ 'stratum' if settings.confounders else 'cast(null as string) as stratum' }},
    cast(count(nullif(conversions, 0)) as double) as converting_count,
    cast(count(*) - count(nullif(conversions, 0)) as double) as non_converting_count,
    sum(failure_weight) as failure_count,
    sum(cast(conversions as double)) as conversions,
    sum(revenue) as revenue,
    sum(cast(conversions as double) * conversions) as conversions_squares,
    sum(revenue * revenue) as revenue_squares
from journeys
group by {{ get_path_columns(settings) | join(', ') }}

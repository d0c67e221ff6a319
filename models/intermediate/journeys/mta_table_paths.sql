{{ config(materialized='ephemeral', enabled=not has_events()) }}
{%- set settings = get_run_config().settings %}
{%- set origins = ref('mta_duck', 'mta_origins') %}
{%- set touch_codes = 'coalesce(%s, %s)' | format(encode_labels('labels', 'known_labels', 'label_codes'), build_empty_array()) %}

-- An excluded channel has the code 0.
with label_dictionary as (
    select
        {{ extract_field('entries', 'raw_channel') }} as known_labels,
        {{ extract_field('entries', 'code') }} as label_codes
    from (
        select {{ collect_sorted(['raw_channel', 'code']) }} as entries
        from (select distinct raw_channel, coalesce(touch_code, 0) as code from {{ origins }})
    )
),

encoded_paths as (
    select
        paths.*,
        {{ filter_array(touch_codes, 'code', 'code <> 0') if settings.exclude_channels else touch_codes }} as touch_codes
    from {{ ref('mta_duck', 'stg_mta_paths') }} as paths
    cross join label_dictionary
    where paths.conversions + paths.non_converting_count > 0
)

{%- if settings.covariates %},

paths_with_covariates as (
    select encoded_paths.*, {{ transform_array('touch_codes', 'code', 'covariate_id') }} as covariate_ids
    from encoded_paths
    left join (select distinct covariate_values, covariate_id from {{ origins }}) as covariates
        on encoded_paths.covariate_values = covariates.covariate_values
)
{%- endif %}

-- A path table has no single orders, so their sums of squares are unknown.
select
    touch_codes,
    {{ 'covariate_ids' if settings.covariates else build_empty_array() ~ ' as covariate_ids' }},
    {{ 'stratum' if settings.confounders else 'cast(null as string) as stratum' }},
    sum(conversions) as converting_count,
    sum(non_converting_count) as non_converting_count,
    sum(non_converting_count) as failure_count,
    sum(conversions) as conversions,
    sum(case when conversions > 0 then revenue else 0 end) as revenue,
    cast(null as double) as conversions_squares,
    cast(null as double) as revenue_squares
from {{ 'paths_with_covariates' if settings.covariates else 'encoded_paths' }}
group by {{ get_path_columns(settings) | join(', ') }}

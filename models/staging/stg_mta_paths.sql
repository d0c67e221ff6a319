{{ config(materialized='view', enabled=not has_events(), tags='mta_reads_input') }}
{%- set run = get_run_config() %}
{%- set paths = run.inputs.paths %}
{%- set path = cast_role(paths, 'path', 'string') %}

select
    {%- if has_role(paths, 'steps') %}
    {{ transform_array(quote_identifier(paths.columns.steps), 'step', "coalesce(step, '')") }} as labels,
    {%- else %}
    case when {{ nullify_blank(path) }} is not null then {{ split_string(path, run.settings.path_separator) }} end as labels,
    {%- endif %}
    {{ read_extras_as_json(paths, run.settings.covariates, run.settings) }} as covariate_values,
    {{ read_extras_as_json(paths, run.settings.confounders, run.settings) }} as stratum,
    {{ read_amount(paths, 'total_conversions') }} as conversions,
    {{ read_amount(paths, 'total_conversion_value') }} as revenue,
    {{ read_amount(paths, 'total_null') }} as non_converting_count
from {{ get_input_relation(paths) }}

{{ config(materialized='view', enabled=has_events(), tags='mta_reads_input') }}
{%- set run = get_run_config() %}
{%- set events = run.inputs.events %}
{%- set source_columns = get_source_columns(events) %}
{%- set is_stitched = has_role(events, 'login_id') %}
{%- set covariates = [] %}
{%- for name in run.settings.covariates %}
    {%- set column = read_extra_column(events, name, run.settings) %}
    {%- do covariates.append(remove_query_string(column) if name == 'landing_page' else column) %}
{%- endfor %}

with typed_events as (
    select
        {{ read_id(events, 'user_id') }} as user_id,
        {{ read_login_id(events) }} as login_id,
        {{ read_micros(events, run.settings) }} as occurred_us,
        {{ cast_role(events, 'sequence', 'bigint') }} as sequence_number,
        {{ read_id(events, 'session_id') }} as session_id,
        {{ cast_role(events, 'channel', 'string') }} as raw_channel,
        {{ cast_role(events, 'campaign', 'string') }} as raw_campaign,
        {{ remove_query_string(cast_role(events, 'landing_page', 'string')) }} as raw_landing_page,
        {%- for name, expression in source_columns.items() %}
        {{ expression }} as {{ name }},
        {%- endfor %}
        {{ build_json_array(covariates) }} as covariate_values,
        {%- for name in run.settings.confounders %}
        {{ read_extra_column(events, name, run.settings) }} as confounder_{{ loop.index }},
        {%- endfor %}
        {{ read_id(events, 'conversion_id') }} as conversion_id,
        {{ read_amount(events, 'revenue') }} as revenue,
        {%- if run.settings.conversion_events and has_role(events, 'event_name') %}
        {{ is_conversion_event(events, run.settings) }} as is_conversion
        {%- elif has_role(events, 'conversion') %}
        coalesce({{ cast_role(events, 'conversion', 'boolean') }}, false) as is_conversion
        {%- else %}
        {{ read_amount(events, 'revenue') }} <> 0 as is_conversion
        {%- endif %}
    from {{ get_event_relation(events, run.settings) }}
)

select
    {{ 'person_id as' if is_stitched }} user_id,
    occurred_us,
    sequence_number,
    session_id,
    {{ get_origin_columns(run) | join(', ') }},
    {%- for name in run.settings.confounders %}
    confounder_{{ loop.index }},
    {%- endfor %}
    conversion_id,
    revenue,
    is_conversion
from {{ stitch_identities('typed_events', run) if is_stitched else 'typed_events' }}

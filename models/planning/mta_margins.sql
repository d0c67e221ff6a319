{{ config(materialized='ephemeral') }}
{%- set quantities = ['share', 'conversions', 'revenue', 'gap'] %}

select
    {%- for quantity in quantities %}
    {{ quantity }}_margin as {{ quantity }}_below,
    {{ quantity }}_margin as {{ quantity }}_above,
    {%- endfor %}
    computed_variant,
    method,
    channel_id,
    missing_information
from {{ ref('mta_duck', 'mta_intervals') }}
{%- if has_consensus() %}
union all
select
    {%- for quantity in quantities %}
    {{ quantity }}_below,
    {{ quantity }}_above,
    {%- endfor %}
    computed_variant,
    method,
    channel_id,
    missing_information
from {{ ref('mta_duck', get_consensus_model()) }}
where record = 'margin'
{%- endif %}

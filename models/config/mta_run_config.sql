{%- if is_prepared() %}
select {{ quote_literal(var('mta_run_config').get('json', '')) }} as run_config
{%- else %}
select run_config from {{ ref('mta_duck', 'mta_prepared_config') }}
{%- endif %}

{{ config(materialized='ephemeral', enabled=has_causal()) }}
{%- set settings = get_run_config().settings %}
{%- set start_date = 'cast(%s as date)' | format(quote_literal(settings.start_date or '1900-01-01')) %}
{%- set end_date = 'cast(%s as date)' | format(quote_literal(settings.end_date or '9999-01-01')) %}

select
    {{ to_day_number('first_date') }} as first_data_day,
    greatest({{ to_day_number('first_date') }}, {{ to_day_number(start_date) }}) as first_day,
    least({{ to_day_number('last_date') }}, {{ to_day_number(end_date) }}) as last_day
from {{ ref('mta_duck', 'mta_period') }}

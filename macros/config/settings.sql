{% macro get_lookback_micros(settings) %}{{ (settings.lookback_days * 8.64e10) | round | int }}{% endmacro %}

{% macro get_session_gap_micros(settings) %}{{ (settings.session_gap_minutes * 6e7) | round | int }}{% endmacro %}

{# Whether `date` lies between the settings start_date and end_date. #}
{% macro is_in_date_window(date, settings) -%}
    (true
    {%- if settings.start_date %} and {{ date }} >= cast({{ quote_literal(settings.start_date) }} as date){% endif %}
    {%- if settings.end_date %} and {{ date }} <= cast({{ quote_literal(settings.end_date) }} as date){% endif -%}
    )
{%- endmacro %}

{% macro is_requested_method(method, settings) -%}
    {{ method }} in ({{ quote_literals(settings.methods or ['']) | join(', ') }})
{%- endmacro %}

{# The requested methods that have a weight for each touch. Never empty, since SQL needs a column to pivot on. #}
{% macro get_split_methods(run) %}
    {% set methods = run.methods.position + run.methods.journey + run.methods.cohort + run.methods.mixture %}
    {{ return(methods | select('in', run.settings.methods) | list or run.methods.position) }}
{% endmacro %}

{# In a select list: first_date and last_date of the credited conversions. Events need mta_period, as `period`. #}
{% macro select_credited_dates(settings) -%}
    {%- for column, function, date in [
        ('first_date', 'greatest', settings.start_date), ('last_date', 'least', settings.end_date)
    ] %}
    {{ function }}({{ 'period.' ~ column if has_events() else 'null' }}, cast({{ quote_literal(date) if date else 'null' }} as date))
        as {{ column }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{# Read an input of the run configuration. An absent input has no rows, and an absent role is null. #}

{% macro get_input_relation(input) %}{{ input.relation if input else '(select 1 as nothing where false)' }}{% endmacro %}

{% macro has_role(input, role) %}{{ return(true if input and role in input.columns else false) }}{% endmacro %}

{% macro cast_role(input, role, type) -%}
    cast({{ quote_identifier(input.columns[role]) if has_role(input, role) else 'null' }} as {{ type }})
{%- endmacro %}

{% macro read_id(input, role) -%}
    {%- set text = cast_role(input, role, 'string') -%}
    {{ text if not has_role(input, role) or role in input.trimmed_ids else nullify_blank(text) }}
{%- endmacro %}

{# What exports write in place of a missing id, in lower case. #}
{% macro get_placeholder_ids() %}
    {{ return(['(not set)', 'not set', '(none)', 'none', 'null', 'undefined', 'nan', 'n/a', 'na', '-']) }}
{% endmacro %}

{% macro read_amount(input, role) %}coalesce({{ cast_role(input, role, 'double') }}, 0){% endmacro %}

{% macro read_micros(input, settings) -%}
    {%- if input -%}
        {{ to_micros(quote_identifier(input.columns.timestamp), settings.timezone if input.is_local_time else none) }}
    {%- else -%}
        cast(null as bigint)
    {%- endif -%}
{%- endmacro %}

{# A covariate or confounder as text. The covariates `date` and `week` can be derived from the timestamp. #}
{% macro read_extra_column(input, name, settings) -%}
    {%- if input and name in input.extras -%}
        trim(cast({{ quote_identifier(input.extras[name]) }} as string))
    {%- elif has_role(input, 'timestamp') and name in ['date', 'week'] -%}
        {%- set local_time = to_local_time(read_micros(input, settings), settings.timezone) -%}
        cast(cast(date_trunc('{{ 'day' if name == 'date' else 'week' }}', {{ local_time }}) as date) as string)
    {%- else -%}
        cast(null as string)
    {%- endif -%}
{%- endmacro %}

{% macro read_extras_as_json(input, names, settings) -%}
    {%- set columns = [] -%}
    {%- for name in names %}{% do columns.append(read_extra_column(input, name, settings)) %}{% endfor -%}
    {{ build_json_array(columns) }}
{%- endmacro %}

{% macro is_conversion_event(input, settings) -%}
    {{ is_one_of(cast_role(input, 'event_name', 'string'), settings.conversion_events) }}
{%- endmacro %}

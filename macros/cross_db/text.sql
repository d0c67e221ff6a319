{# Text without leading and trailing white space of any kind. #}
{% macro trim_whitespace(text) %}{{ return(adapter.dispatch('trim_whitespace', 'mta_duck')(text)) }}{% endmacro %}
{% macro default__trim_whitespace(text) %}regexp_replace({{ text }}, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'){% endmacro %}
{% macro spark__trim_whitespace(text) %}regexp_replace({{ text }}, r'^[\t\n\f\r\pZ]+|[\t\n\f\r\pZ]+\z', ''){% endmacro %}

{# Text without outer spaces, or null if it is blank. Testing for the spaces first is four times faster. #}
{% macro nullify_blank(text) -%}
    case
        when {{ text }} like ' %' or {{ text }} like '% ' then nullif(trim({{ text }}), '')
        when {{ text }} <> '' then {{ text }}
    end
{%- endmacro %}

{# The form in which two spellings of a name are equal. #}
{% macro normalize_name(text) %}lower({{ trim_whitespace(text) }}){% endmacro %}

{% macro is_one_of(text, names) -%}
    {%- if names -%}
        coalesce({{ normalize_name(text) }} in (
            {%- for name in names %}lower({{ quote_literal(name | trim) }}){{ ', ' if not loop.last }}{% endfor -%}
        ), false)
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}

{# Whether `pattern` occurs in `text`. Use only the syntax that RE2 and Java share. #}
{% macro matches_pattern(text, pattern) -%}
    {{ get_function_name('regexp_matches') }}({{ text }}, {{ quote_literal(pattern) }})
{%- endmacro %}

{# `separator` is plain text. Spark's split() takes a pattern, so it is quoted between \Q and \E. #}
{% macro split_string(text, separator) %}{{ return(adapter.dispatch('split_string', 'mta_duck')(text, separator)) }}{% endmacro %}
{% macro default__split_string(text, separator) %}string_split({{ text }}, {{ quote_literal(separator) }}){% endmacro %}
{% macro spark__split_string(text, separator) -%}
    split({{ text }}, {{ quote_literal('\\Q' ~ separator | replace('\\E', '\\E\\\\E\\Q') ~ '\\E') }})
{%- endmacro %}

{# The values of `expressions` as a JSON array of strings; null if there are no expressions. #}
{% macro build_json_array(expressions) -%}
    {%- set texts = [] -%}
    {%- for expression in expressions %}{% do texts.append('coalesce(' ~ expression ~ ", '')") %}{% endfor -%}
    cast({{ 'to_json(' ~ build_array(texts) ~ ')' if texts else 'null' }} as string)
{%- endmacro %}

{% macro quote_literal(text) %}{{ return(adapter.dispatch('quote_literal', 'mta_duck')(text)) }}{% endmacro %}
{% macro default__quote_literal(text) %}'{{ text | replace("'", "''") }}'{% endmacro %}

{# Spark reads backslashes as escapes, and substitutes variables for ${...}. #}
{% macro spark__quote_literal(text) -%}
    '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '$\\u007b') }}'
{%- endmacro %}

{% macro quote_literals(texts) %}
    {% set literals = [] %}
    {% for text in texts %}{% do literals.append(quote_literal(text)) %}{% endfor %}
    {{ return(literals) }}
{% endmacro %}

{# adapter.quote() does not escape a quote character within `name`. #}
{% macro quote_identifier(name) %}
    {% set quote_character = adapter.quote('')[0] %}
    {{ return(adapter.quote(name | replace(quote_character, quote_character * 2))) }}
{% endmacro %}

{# A double literal. Without an exponent it would be a decimal. #}
{% macro format_double(number) %}{{ return('%.17e' | format(number)) }}{% endmacro %}

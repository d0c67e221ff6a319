{# Dictionary encoding of a path table's labels. `labels` and `codes` are parallel arrays, sorted by label.
   DuckDB searches a map or an array linearly, but casts to an enum by hash lookup. #}

{% macro encode_labels(array, labels, codes) %}{{ return(adapter.dispatch('encode_labels', 'mta_duck')(array, labels, codes)) }}{% endmacro %}
{% macro default__encode_labels(array, labels, codes) -%}
    list_transform(cast({{ array }} as {{ get_label_type() }}[]), lambda label: {{ codes }}[enum_code(label) + 1])
{%- endmacro %}
{% macro spark__encode_labels(array, labels, codes) -%}
    transform({{ array }}, label -> element_at({{ codes }}, cast(array_position({{ labels }}, label) as int)))
{%- endmacro %}

{# The pre-hook of a model that calls encode_labels(). #}
{% macro create_label_type() -%}
    {%- set origins = ref('mta_duck', 'mta_origins') -%}
    {%- if target.type == 'duckdb' and not mta_duck.has_events() -%}
    create or replace type {{ mta_duck.get_label_type() }} as enum (
        select distinct raw_channel from {{ origins }} order by raw_channel
    )
    {%- endif -%}
{%- endmacro %}

{% macro get_label_type() %}{{ this.replace_path(identifier='mta_label').render() }}{% endmacro %}

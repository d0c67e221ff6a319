{# A unique positive integer on each row. It may differ between runs. #}
{% macro generate_row_id() %}{{ return(adapter.dispatch('generate_row_id', 'mta_duck')()) }}{% endmacro %}
{% macro default__generate_row_id() %}row_number() over (){% endmacro %}
{% macro spark__generate_row_id() %}monotonically_increasing_id() + 1{% endmacro %}

{# A join condition on `columns`, in which null equals null. #}
{% macro match_columns(left, right, columns) -%}
    {%- for column in columns -%}
        {{ ' and ' if not loop.first }}{{ left }}.{{ column }} is not distinct from {{ right }}.{{ column }}
    {%- endfor -%}
{%- endmacro %}

{# After `as` in a CTE that is read twice: read its source twice, and do not buffer its rows. #}
{% macro hint_not_materialized() %}{{ 'not materialized' if target.type == 'duckdb' }}{% endmacro %}

{% macro divide_integers(dividend, divisor) -%}
    ({{ dividend }} {{ 'div' if target.type == 'spark' else '//' }} {{ divisor }})
{%- endmacro %}

{# A ref for use in a view. Without the database name, the view still resolves after the file is renamed. #}
{% macro ref_in_view(name) %}
    {{ return(ref('mta_duck', name).include(database=false)) }}
{% endmacro %}

{# A query with no rows and the columns that the model's YAML declares. #}
{% macro select_no_rows() -%}
    select
    {%- for column in model.columns.values() if execute %}
        cast(null as {{ column.data_type }}) as {{ column.name }}{{ ',' if not loop.last }}
    {%- endfor %}
    where false
{%- endmacro %}

{# Whether the text `id` is in a sample of the fraction `rate`. The sample is the same on both engines. #}
{% macro is_sampled(id, rate, seed) -%}
    ({{ rate }} >= 1 or md5(concat('{{ seed }}:', {{ id }})) < lpad(lower(hex(cast(floor({{ rate }} * 4294967296) as bigint))), 8, '0'))
{%- endmacro %}

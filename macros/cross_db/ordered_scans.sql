{# Window functions along each user's rows.

   DuckDB sorts once and streams the rows through unpartitioned windows, where each partitioned window would sort again.
   A window can therefore read the previous user's rows, and its caller must reset its state at each user's first row.
   Spark shuffles once by user, and all the windows share that shuffle. #}

{# The rows of `relation`, sorted by user_key and `ordering`. The windows below need a column step_id in that order. #}
{% macro sort_by_user(relation, ordering) %}{{ return(adapter.dispatch('sort_by_user', 'mta_duck')(relation, ordering)) }}{% endmacro %}
{% macro default__sort_by_user(relation, ordering) -%}
    (select * from {{ relation }} order by user_key, {{ ordering | join(', ') }})
{%- endmacro %}
{% macro spark__sort_by_user(relation, ordering) -%}
    (select * from {{ relation }} distribute by user_key sort by user_key, {{ ordering | join(', ') }})
{%- endmacro %}

{% macro get_previous_value(value) -%}
    lag({{ value }}) over ({{ get_scan_window() }})
{%- endmacro %}

{# `relation` with one more column per keyword argument: the last non-null value of that expression, this row included. #}
{% macro forward_fill_columns(relation) -%}
    (
        select
            *
            {%- for name, value in kwargs.items() %},
            {{ get_last_non_null(value) }}
                over ({{ get_scan_window() }} rows unbounded preceding) as {{ name }}
            {%- endfor %}
        from {{ relation }}
    )
{%- endmacro %}

{# A window function, to be followed by `over`. #}
{% macro get_last_non_null(value) %}last({{ value }}{{ ', true' if target.type == 'spark' else ' ignore nulls' }}){% endmacro %}

{% macro get_scan_window() %}{{ 'partition by user_key order by step_id' if target.type == 'spark' }}{% endmacro %}

{# Arrays on DuckDB and on Spark. Positions count from 1. #}

{% macro build_array(expressions) %}{{ return(adapter.dispatch('build_array', 'mta_duck')(expressions)) }}{% endmacro %}
{% macro default__build_array(expressions) %}[{{ expressions | join(', ') }}]{% endmacro %}
{% macro spark__build_array(expressions) %}array({{ expressions | join(', ') }}){% endmacro %}

{# An empty array of integers. #}
{% macro build_empty_array() %}{{ return(adapter.dispatch('build_empty_array', 'mta_duck')()) }}{% endmacro %}
{% macro default__build_empty_array() %}cast([] as int[]){% endmacro %}
{% macro spark__build_empty_array() %}cast(array() as array<int>){% endmacro %}

{# The integers from `first` to `last` inclusive; empty if `last` < `first`, where Spark's sequence() would descend. #}
{% macro generate_range(first, last) %}{{ return(adapter.dispatch('generate_range', 'mta_duck')(first, last)) }}{% endmacro %}
{% macro default__generate_range(first, last) %}generate_series({{ first }}, {{ last }}){% endmacro %}
{% macro spark__generate_range(first, last) -%}
    if({{ last }} >= {{ first }}, sequence({{ first }}, {{ last }}), array())
{%- endmacro %}

{# In a select list: one row per element. #}
{% macro unnest_array(array) %}{{ return(adapter.dispatch('unnest_array', 'mta_duck')(array)) }}{% endmacro %}
{% macro default__unnest_array(array) %}unnest({{ array }}){% endmacro %}
{% macro spark__unnest_array(array) %}explode({{ array }}){% endmacro %}

{# In a select list: one row per pair of consecutive elements of [start, *array, end], in the two columns `names`. #}
{% macro unnest_pairs(array, start, end, names) %}{{ return(adapter.dispatch('unnest_pairs', 'mta_duck')(array, start, end, names)) }}{% endmacro %}
{% macro default__unnest_pairs(array, start, end, names) -%}
    unnest([{{ start }}] || {{ array }}) as {{ names[0] }},
    unnest({{ array }} || [{{ end }}]) as {{ names[1] }}
{%- endmacro %}
{% macro spark__unnest_pairs(array, start, end, names) -%}
    inline(arrays_zip(array({{ start }}) || {{ array }}, {{ array }} || array({{ end }}))) as ({{ names | join(', ') }})
{%- endmacro %}

{# Null if `position` is past the end. Spark's [] counts from 0. #}
{% macro get_element(array, position) %}{{ return(adapter.dispatch('get_element', 'mta_duck')(array, position)) }}{% endmacro %}
{% macro default__get_element(array, position) %}{{ array }}[{{ position }}]{% endmacro %}
{% macro spark__get_element(array, position) %}try_element_at({{ array }}, cast({{ position }} as int)){% endmacro %}

{# The elements from `position` to the end. #}
{% macro slice_array(array, position) %}{{ return(adapter.dispatch('slice_array', 'mta_duck')(array, position)) }}{% endmacro %}
{% macro default__slice_array(array, position) %}{{ array }}[{{ position }}:]{% endmacro %}
{% macro spark__slice_array(array, position) %}slice({{ array }}, {{ position }}, array_size({{ array }})){% endmacro %}

{% macro transform_array(array, parameter, expression) -%}
    {{ get_function_name('list_transform') }}({{ array }}, {{ build_lambda(parameter, expression) }})
{%- endmacro %}

{% macro filter_array(array, parameter, condition) -%}
    {{ get_function_name('list_filter') }}({{ array }}, {{ build_lambda(parameter, condition) }})
{%- endmacro %}

{% macro build_lambda(parameter, expression) %}{{ return(adapter.dispatch('build_lambda', 'mta_duck')(parameter, expression)) }}{% endmacro %}
{% macro default__build_lambda(parameter, expression) %}lambda {{ parameter }}: {{ expression }}{% endmacro %}
{% macro spark__build_lambda(parameter, expression) %}{{ parameter }} -> {{ expression }}{% endmacro %}

{% macro get_array_length(array) %}{{ get_function_name('len') }}({{ array }}){% endmacro %}
{% macro get_array_min(array) %}{{ get_function_name('list_min') }}({{ array }}){% endmacro %}
{% macro get_array_max(array) %}{{ get_function_name('list_max') }}({{ array }}){% endmacro %}
{% macro sort_array(array) %}{{ get_function_name('list_sort') }}({{ array }}){% endmacro %}

{# The distinct elements, in ascending order. #}
{% macro sort_distinct(array) %}{{ sort_array('array_distinct(' ~ array ~ ')') }}{% endmacro %}

{# Null elements are omitted. #}
{% macro join_strings(array, separator) -%}
    {{ get_function_name('array_to_string') }}({{ array }}, {{ quote_literal(separator) }})
{%- endmacro %}

{# An aggregate: the values of the rows that meet `condition`, in no order. #}
{% macro collect_values(value, condition=none) -%}
    {{ get_function_name('list') }}({{ value }}){{ ' filter (where ' ~ condition ~ ')' if condition }}
{%- endmacro %}

{# An aggregate: structs of `columns`, sorted. This is twice as fast as an aggregate with `order by`. #}
{% macro collect_sorted(columns, condition=none) -%}
    {{ sort_array(collect_values(get_function_name('struct_pack') ~ '(' ~ columns | join(', ') ~ ')', condition)) }}
{%- endmacro %}

{% macro extract_field(structs, field) %}{{ transform_array(structs, 'element', 'element.' ~ field) }}{% endmacro %}

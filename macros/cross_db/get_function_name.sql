{# The target's name for a DuckDB function that takes the same arguments on both engines. #}
{% macro get_function_name(name) %}
    {{ return(name if target.type != 'spark' else {
        'array_to_string': 'array_join',
        'len': 'array_size',
        'list': 'collect_list',
        'list_filter': 'filter',
        'list_max': 'array_max',
        'list_min': 'array_min',
        'list_sort': 'sort_array',
        'list_transform': 'transform',
        'regexp_matches': 'regexp_like',
        'struct_pack': 'struct',
    }[name]) }}
{% endmacro %}

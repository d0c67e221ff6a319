{# mta_run.is_complete is true only while every table comes from one invocation that built them all. #}

{% macro get_unselected_models() %}
    {% set models = get_pipeline_models() %}
    {{ return(models | reject('in', selected_resources) | list) }}
{% endmacro %}

{% macro get_pipeline_models() %}
    {% set ids = [] %}
    {% for id, node in graph.nodes.items() if id.startswith('model.mta_duck.') %}
        {% if node.fqn[1] != 'studies' and node.config.materialized != 'ephemeral' %}{% do ids.append(id) %}{% endif %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}

{% macro get_run_relation() %}
    {% set node = graph.nodes['model.mta_duck.mta_run'] %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}

{# The on-run-start hook. mta_run is built last, and sets the flag again. #}
{% macro mark_run_incomplete() %}
    {% if execute and target.type == 'duckdb' and flags.WHICH in ['run', 'build', 'retry'] %}
        {% set relation = mta_duck.get_run_relation() %}
        {% if relation and mta_duck.get_pipeline_models() | select('in', selected_resources) | list %}
            {{ return('update ' ~ relation ~ ' set is_complete = false') }}
        {% endif %}
    {% endif %}
    {{ return('') }}
{% endmacro %}

{# For a data test that compares several models. dbt selects it with any one of them, when the others may be stale. #}
{% macro skip_unless_run_is_complete() %}
    {% set relation, query = ref('mta_duck', 'mta_run'), caller() %}
    {% if execute and load_relation(relation) and run_query('select 1 from ' ~ relation ~ ' where is_complete').rows %}
        {{ query }}
    {% else %}
        select 1 as skipped where false
    {% endif %}
{% endmacro %}

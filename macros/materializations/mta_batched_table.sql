{# A DuckDB table that is filled one batch at a time, with a batch on each core. Hooks, contracts, indexes, grants and
   persist_docs work as for `table`. `meta.batch_query` names a macro whose query has one row per batch.
   `meta.buffered_ref` names a view that every batch reads, and that is evaluated only once. #}
{% materialization mta_batched_table, adapter='duckdb' %}
    {% set existing_relation = load_cached_relation(this) %}
    {% set target_relation = this.incorporate(type='table') %}
    {% set intermediate_relation = make_intermediate_relation(target_relation) %}
    {% set meta = config.get('meta') %}
    {% set arguments = [
        intermediate_relation | string,
        compiled_code,
        mta_duck[meta.batch_query](),
        ref('mta_duck', meta.buffered_ref) | string if meta.buffered_ref else none,
    ] %}

    {% do drop_relation_if_exists(load_cached_relation(intermediate_relation)) %}
    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}
    {% call statement('create') %}
        {{ create_table_as(false, intermediate_relation, 'select * from (' ~ compiled_code ~ '\n) limit 0') }}
    {% endcall %}
    {# The batches run on other connections, which must see the table. #}
    {% do adapter.commit() %}

    {# Only Python can run statements concurrently. dbt-duckdb calls dbtObj(), model() and materialize(). #}
    {% call statement('main', language='python', auto_begin=false) -%}
import json

from mta_duck.execution.batches import insert_batches

dbtObj = materialize = lambda *_: None

def model(_, connection):
    insert_batches(connection, *json.loads({{ arguments | tojson | tojson }}))
    {%- endcall %}

    {% call statement('replace') %}
        {% if existing_relation %}drop {{ existing_relation.type }} {{ existing_relation.render() }};{% endif %}
        alter table {{ intermediate_relation.render() }} rename to {{ adapter.quote(target_relation.identifier) }}
    {% endcall %}
    {% do create_indexes(target_relation) %}
    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(target_relation, config.get('grants'), should_revoke=false) %}
    {% do persist_docs(target_relation, model) %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}

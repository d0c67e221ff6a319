{# On Spark, in a unit test, and when its compiled SQL is run by hand, a batched model is one batch of all rows. #}

{% macro get_batched_materialization() %}{{ return('mta_batched_table' if target.type == 'duckdb' else 'table') }}{% endmacro %}

{# A column of the current batch's row, or `default` where there are no batches. #}
{% macro get_batch_value(column, default='null') -%}
    {{ "coalesce(getvariable('mta_%s'), %s)" | format(column, default) if target.type == 'duckdb' else default }}
{%- endmacro %}

{% macro is_in_batch(id) -%}
    {{ id }} between {{ get_batch_value('first_id', 0) }} and {{ get_batch_value('last_id', 2 ** 63 - 1) }}
{%- endmacro %}

{# `batch_count` equal ranges of the user keys, starting at 0. A batch numbers its steps from `step_offset`. #}
{% macro select_user_ranges(batch_count) -%}
    with sizes as (
        select count(*) + 1 as key_count, count(*) // ({{ batch_count }}) + 1 as batch_size
        from {{ ref('mta_duck', 'stg_mta_users') }}
    )

    select range as first_id, range + batch_size - 1 as last_id, (range // batch_size) << 40 as step_offset
    from sizes, range(0, key_count, batch_size)
{%- endmacro %}

{# Sorted rows stream through their windows on one core, so each core gets one range. #}
{% macro select_timeline_batches() -%}
    {{ mta_duck.select_user_ranges("select least(getvariable('mta_workers'), count(*) // 50000 + 1) from " ~ ref('mta_duck', 'stg_mta_users')) }}
{%- endmacro %}

{# A list aggregate needs several times the memory of its rows, so a batch has about a million steps. #}
{% macro select_journey_batches() -%}
    {{ mta_duck.select_user_ranges('select count(*) // 1000000 + 1 from ' ~ ref('mta_duck', 'mta_timeline')) }}
{%- endmacro %}

{{ config(enabled=has_events()) }}
{%- set settings = get_run_config().settings %}

with bounds as (
    select first_us, last_us from {{ ref('mta_duck', 'mta_labels') }}
    union all
    select min(occurred_us), max(occurred_us) from {{ ref('mta_duck', 'stg_mta_orders') }}
)

select
    min(first_us) as first_us,
    max(last_us) as last_us,
    {{ to_local_date('min(first_us)', settings) }} as first_date,
    {{ to_local_date('max(last_us)', settings) }} as last_date
from bounds

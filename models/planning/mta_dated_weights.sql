{{ config(materialized='view', enabled=has_experiments()) }}

{%- if has_events() %}
select *, {{ to_local_date('occurred_us', get_run_config().settings) }} as touch_date
from {{ ref_in_view('mta_touch_weights') }}
{%- else %}
select 0 as journey_id where false
{%- endif %}

{{ config(materialized='view') }}

select * from {{ ref_in_view('mta_fits') }}
{%- if has_causal() %}
union all
-- Its weights are for days, not cohorts.
select * from {{ ref_in_view('mta_causal_fit') }} where record <> 'weight'
{%- endif %}
{%- if has_hawkes() %}
union all
select
    record, method, name, term, value, std_error, severity, advice, computed_variant, draw, replicate, cohort_id,
    channel_id, conversions, revenue
from {{ ref_in_view('mta_hawkes_fit') }}
where record in ('deviation', 'statistic')
{%- endif %}
union all
select record, method, name, term, value, std_error, severity, advice, null, null, null, null, null, null, null
from {{ ref_in_view('mta_imputed_paths') }}
where record is not null

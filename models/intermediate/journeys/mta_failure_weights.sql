{{ config(materialized='ephemeral', enabled=has_events()) }}
{%- set run = get_run_config() %}
{%- set journey_paths, period = ref('mta_duck', 'mta_journey_paths'), ref('mta_duck', 'mta_period') %}

-- A touch is followed by another step of its journey, or is censored by the end of the data or of the lookback.
with gaps as (
    select {{ unnest_array('gap_bins') }} as gap_bin, 1 as is_continued
    from {{ journey_paths }}
    union all
    select {{ to_gap_bin('period.last_us - ended_us', run.settings) }}, 0
    from {{ journey_paths }}
    cross join {{ period }} as period
    where not has_order
),

risk_sets as (
    select
        gap_bin,
        sum(is_continued) as continued_count,
        sum(count(*)) over (order by gap_bin desc rows unbounded preceding) as at_risk_count
    from gaps
    group by gap_bin
),

-- Kaplan-Meier. A hazard from fewer than 100 gaps is too noisy to use.
survival as (
    select
        gap_bin,
        sum(case when at_risk_count >= 100 then ln(1 - least(1e0 * continued_count / at_risk_count, 0.999e0)) else 0 end)
            over (order by gap_bin desc rows between unbounded preceding and 1 preceding) as log_survival
    from risk_sets
    where gap_bin < 100
)

-- Multiples of 1/1024 have the same sum in any order.
select gap_bin, greatest(round(1024 * exp(coalesce(log_survival, 0))), 1) / 1024e0 as failure_weight
from survival
{%- if run.inputs.users %}
-- In one period no longer than a journey, exposed and unexposed users are censored alike.
cross join {{ period }} as period
where period.last_us - period.first_us > {{ get_lookback_micros(run.settings) }}
{%- endif %}

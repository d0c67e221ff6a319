{{ config(materialized='ephemeral', enabled=has_events()) }}
{%- set methods, weights = get_run_config().methods, ref_in_view('mta_touch_weights') %}
{%- set consensus = ref_in_view(get_consensus_model()) if has_consensus() %}

{%- if 'consensus' in methods.mixture %}
with model_weights as (
    select {{ pivot_statistics(methods.members) }} from {{ consensus }} where record = 'model'
),

mixed_weights as (
    select
        weights.*,
        {%- for member in methods.members %}
        {{ '+ ' if not loop.first }}coalesce(model_weights.{{ member }}, 0) * weights.{{ member }}
        {%- endfor %} as mixed_weight
    from {{ weights }} as weights
    cross join model_weights
)
{%- if has_experiments() %},

scaled_weights as (
    select
        mixed_weights.*,
        mixed_weights.mixed_weight * multipliers.value as scaled_weight,
        sum(mixed_weights.mixed_weight * multipliers.value) over (partition by mixed_weights.journey_id) as journey_weight
    from mixed_weights
    inner join {{ consensus }} as multipliers
        on mixed_weights.channel_id = multipliers.channel_id and multipliers.record = 'multiplier'
)

-- The equation is that of mta_duck/planning/calibration.py. Touch 0 is the baseline, and gets no rounding error.
select
    *,
    scaled_weight / greatest(journey_weight, 1)
    + case when touch_number = 0 and journey_weight < 1 - 1e-12 then 1 - journey_weight else 0 end as consensus
from scaled_weights
{%- else %}

select *, mixed_weight as consensus from mixed_weights
{%- endif %}
{%- else %}
select * from {{ weights }}
{%- endif %}

{{ config(materialized='view', enabled=has_events()) }}
{%- set methods = get_run_config().methods %}
{%- set journey_weights = ref_in_view('mta_journey_weights') %}

-- Touch 0 is the baseline.
with touches as (
    select journey_id, path_id, conversions, revenue, touch_number, occurred_us, origin_id
    from {{ ref_in_view('mta_converting_touches') }}
    union all
    select journey_id, path_id, conversions, revenue, 0, null, null
    from {{ ref_in_view('mta_converting_touches') }}
    where touch_number = 1
)

select
    {%- for method in methods.position + methods.cohort %}
    weights.{{ method }},
    {%- endfor %}
    {%- for method in methods.journey %}
    weights.probability * coalesce(journey_weights.{{ method }}, 0) as {{ method }},
    {%- endfor %}
    touches.journey_id,
    touches.conversions,
    touches.revenue,
    touches.touch_number,
    touches.occurred_us,
    weights.channel_id,
    weights.is_imputed,
    case when weights.is_imputed then '(imputed)' else coalesce(origins.campaign, '(not set)') end as campaign
from touches
inner join {{ ref_in_view('mta_position_weights') }} as weights
    on touches.path_id = weights.path_id and touches.touch_number = weights.touch_number
left join {{ ref_in_view('mta_origins') }} as origins on touches.origin_id = origins.origin_id
{%- if methods.journey %}
left join {{ journey_weights }} as journey_weights
    on
        touches.journey_id = journey_weights.journey_id
        and touches.touch_number = journey_weights.touch_number
        and weights.is_dropped = journey_weights.is_dropped
{%- endif %}

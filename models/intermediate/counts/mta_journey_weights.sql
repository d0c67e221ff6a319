{{ config(enabled=has_events()) }}
{%- set run = get_run_config() %}
{%- set half_life_us = format_double(run.settings.half_life_days * 8.64e10) %}

with touches as (
    select
        touches.*,
        -- Ages count back from the last touch, not the order: the shares are the same, and no journey underflows.
        power(2e0, coalesce(occurred_us - max(occurred_us) over (partition by journey_id), 0) / {{ half_life_us }})
            as time_decay,
        not is_droppable or bool_and(is_droppable) over (partition by journey_id) as is_kept_when_dropping
    from (
        select converting_touches.*, {{ is_direct_or_unknown('channel_id') }} as is_droppable
        from {{ ref('mta_duck', 'mta_converting_touches') }} as converting_touches
        cross join {{ ref('mta_duck', 'mta_channel_arrays') }}
    ) as touches
    where {{ 'true' if run.methods.journey else 'false' }}
),

-- Touch 0 is the baseline.
recipients as (
    select journey_id, path_id, draw_partition, conversions, revenue, touch_number, is_kept_when_dropping, time_decay
    from touches
    {%- if has_causal() %}
    union all
    select journey_id, path_id, draw_partition, conversions, revenue, 0, true, 0
    from touches
    where touch_number = 1
    {%- endif %}
),

raw_weights as (
    select
        {%- if has_causal() %}
        coalesce(causal_weights.weight, 0) as causal,
        {%- endif %}
        {%- if has_hawkes() %}
        coalesce(hawkes_weights.hawkes, 0) as hawkes,
        coalesce(hawkes_weights.hawkes_redirected, 0) as hawkes_redirected,
        {%- endif %}
        recipients.*
    from recipients
    {%- if has_causal() %}
    left join {{ ref('mta_duck', 'mta_causal_weights') }} as causal_weights
        on recipients.journey_id = causal_weights.journey_id and recipients.touch_number = causal_weights.touch_number
    {%- endif %}
    {%- if has_hawkes() %}
    left join {{ ref('mta_duck', 'mta_hawkes_fit') }} as hawkes_weights
        on recipients.journey_id = hawkes_weights.journey_id and recipients.touch_number = hawkes_weights.touch_number
    {%- endif %}
),

variant_weights as (
    select *, false as is_dropped from raw_weights
    union all
    select *, true as is_dropped from raw_weights
    where
        draw_partition <> 'known' and is_kept_when_dropping
        and 'dropped' in (select computed_variant from {{ ref('mta_duck', 'mta_variants') }})
)

select
    {%- for method in run.methods.journey %}
    coalesce(
        {{ method }} / nullif(sum({{ method }}) over journey, 0),
        cast(touch_number > 0 as int) / count_if(touch_number > 0) over journey
    ) as {{ method }},
    {%- endfor %}
    journey_id,
    touch_number,
    is_dropped,
    path_id,
    conversions,
    revenue
from variant_weights
window journey as (partition by journey_id, is_dropped)

{{ config(enabled=has_events()) }}
{%- set methods = get_run_config().methods %}
{%- set recorded_paths, draw_partitions = ref('mta_duck', 'mta_recorded_paths'), ref('mta_duck', 'mta_draw_partitions') %}

-- The fraction of the headline variant's draws that each partition is in.
with partitions as (
    select draw_partition, count(*) / max(draw_count) as draw_fraction
    from {{ draw_partitions }}
    where is_headline
    group by draw_partition
),

cohort_weights as (
    select
        {%- for method in methods.cohort %}
        sum(case when records.method = '{{ method }}' then records.value / draws.draw_count else 0 end) as {{ method }},
        {%- endfor %}
        draws.draw_partition,
        records.cohort_id,
        records.channel_id
    from {{ ref('mta_duck', 'mta_fit_records') }} as records
    inner join {{ draw_partitions }} as draws on records.computed_variant = draws.computed_variant and records.draw = draws.draw
    where records.record = 'weight'
    group by draws.draw_partition, records.cohort_id, records.channel_id
),

paths as (
    select path_id, conversions from {{ recorded_paths }} where converting_count > 0
),

unknown_touches as (
    select path_id, touch_number
    from (
        select path_id, touch_codes, {{ unnest_array(generate_range(1, get_array_length('touch_codes'))) }} as touch_number
        from {{ recorded_paths }}
        where converting_count > 0 and draw_partition = 'unknown'
    )
    where {{ get_element('touch_codes', 'touch_number') }} < 0
),

steps as (
    select
        steps.*,
        partitions.draw_fraction,
        count(*) over (partition by steps.draw_partition, steps.path_id, steps.completion_number, steps.channel_id)
            as repeat_count
    from {{ ref('mta_duck', 'mta_path_steps') }} as steps
    inner join partitions on steps.draw_partition = partitions.draw_partition
)

-- A channel's weight in a cohort is split evenly among its touches.
select
    {%- for method in methods.position %}
    sum(steps.{{ method }} * steps.conversions * steps.draw_fraction / paths.conversions) as {{ method }},
    {%- endfor %}
    {%- for method in methods.cohort %}
    sum(coalesce(cohort_weights.{{ method }}, 0) / steps.repeat_count * steps.conversions / paths.conversions)
        as {{ method }},
    {%- endfor %}
    steps.path_id,
    steps.touch_number,
    steps.channel_id,
    bool_or(steps.draw_partition = 'dropped') as is_dropped,
    bool_or(steps.completion_number > 0 and unknown_touches.path_id is not null) as is_imputed,
    sum(steps.conversions * steps.draw_fraction / paths.conversions) as probability
from steps
inner join paths on steps.path_id = paths.path_id
left join unknown_touches on steps.path_id = unknown_touches.path_id and steps.touch_number = unknown_touches.touch_number
left join cohort_weights
    on
        steps.draw_partition = cohort_weights.draw_partition
        and steps.cohort_id = cohort_weights.cohort_id
        and steps.channel_id = cohort_weights.channel_id
group by steps.path_id, steps.touch_number, steps.channel_id

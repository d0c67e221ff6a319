{{ config(materialized='view') }}
{%- set run = get_run_config() %}
{%- set has_baseline = run.inputs.users or run.settings.confounders or has_causal() or has_experiments() %}
{%- set is_known = 'not ' ~ is_direct_or_unknown(get_element('channel_ids', 'candidate')) %}

with paths as (
    select
        paths.*,
        greatest({{ get_array_length('channel_ids') }}, 1) as touch_count,
        {{ get_array_max(filter_array(generate_range(1, get_array_length('channel_ids')), 'candidate', is_known)) }}
            as last_non_direct_position
    from {{ ref_in_view('mta_converting_paths') }} as paths
    cross join {{ ref_in_view('mta_channel_arrays') }}
),

-- Position 0 is the baseline, where a method can credit one. An empty path has one step, for (unattributed).
steps as (
    select *, {{ unnest_array(generate_range(0 if has_baseline else 1, 'touch_count')) }} as touch_position
    from paths
)

select
    {%- for method in run.methods.position %}
    {{ mta_duck['get_' ~ method ~ '_weight'](run.settings) }} as {{ method }},
    {%- endfor %}
    draw_partition,
    path_id,
    completion_number,
    cohort_id,
    conversions,
    revenue,
    coalesce({{ get_element('touch_numbers', 'nullif(touch_position, 0)') }}, touch_position) as touch_number,
    case
        when touch_position = 0 then {{ get_baseline_id() }}
        else coalesce({{ get_element('channel_ids', 'touch_position') }}, {{ get_unattributed_id() }})
    end as channel_id
from steps

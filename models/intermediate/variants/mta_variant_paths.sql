{{ config(materialized='view') }}
{%- set positions = generate_range(1, get_array_length('touch_codes')) %}
{%- set channel_id = 'abs(' ~ get_element('touch_codes', 'touch_position') ~ ')' %}
{%- set count_columns = 'stratum, converting_count, non_converting_count, failure_count, conversions, revenue' %}

with recorded_paths as {{ hint_not_materialized() }} (
    select * from {{ ref_in_view('mta_recorded_paths') }}
),

droppable_paths as (
    select
        recorded_paths.*,
        {{ filter_array(positions, 'touch_position', 'not ' ~ is_direct_or_unknown(channel_id)) }} as known_positions
    from recorded_paths
    cross join {{ ref_in_view('mta_channel_arrays') }}
    where draw_partition <> 'known' and 'dropped' in (select computed_variant from {{ ref_in_view('mta_variants') }})
),

-- A path that has only direct and unknown touches keeps them.
dropped_paths as (
    select *, case when {{ get_array_length('known_positions') }} > 0 then known_positions else {{ positions }} end as touch_numbers
    from droppable_paths
),

variant_paths as (
    select
        draw_partition,
        path_id,
        0 as completion_number,
        {{ transform_array('touch_codes', 'code', 'abs(code)') }} as channel_ids,
        null as touch_numbers,
        {{ count_columns }}
    from recorded_paths
    union all
    select
        'dropped', path_id, 0, {{ transform_array('touch_numbers', 'touch_position', channel_id) }}, touch_numbers,
        {{ count_columns }}
    from dropped_paths
    union all
    select draw_partition, path_id, completion_number, channel_ids, null, {{ count_columns }}
    from {{ ref_in_view('mta_imputed_paths') }}
    where draw_partition is not null
)

select *, {{ sort_distinct('channel_ids') }} as channel_set
from variant_paths

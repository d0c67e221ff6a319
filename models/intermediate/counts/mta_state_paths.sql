{{ config(materialized='view') }}
{%- set settings = get_run_config().settings %}

with state_encoding as (
    {{ select_state_encoding(settings) }}
)

select
    draw_partition,
    path_id,
    completion_number,
    converting_count,
    non_converting_count,
    revenue,
    {{ encode_states('channel_ids', settings) }} as states
from {{ ref_in_view('mta_variant_paths') }}
cross join state_encoding
where {{ get_array_length('channel_ids') }} > 0

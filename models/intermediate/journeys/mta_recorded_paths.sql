{{ config(pre_hook='{{ mta_duck.create_label_type() }}') }}
{%- set settings = get_run_config().settings %}

select
    paths.*,
    -- Random draws are made in this order, so it depends only on the data.
    row_number() over (order by {{ get_path_columns(settings) | join(' nulls last, ') }} nulls last) as path_id,
    case
        when {{ get_array_min('touch_codes') }} < 0 then 'unknown'
        when {{ get_array_length(filter_array('touch_codes', 'code', is_direct_or_unknown('code'))) }} > 0 then 'direct'
        else 'known'
    end as draw_partition
from {{ ref('mta_duck', 'mta_event_paths' if has_events() else 'mta_table_paths') }} as paths
cross join {{ ref('mta_duck', 'mta_channel_arrays') }}

select
    {{ extract_field(collect_sorted(['channel_id', 'channel'], 'channel_id > 0'), 'channel') }} as channel_names,
    coalesce({{ collect_values('channel_id', "channel_type in ('direct', 'unknown')") }}, {{ build_empty_array() }})
        as direct_or_unknown_ids,
    max(channel_id) + 1 as state_base
from {{ ref('mta_duck', 'mta_channels') }}

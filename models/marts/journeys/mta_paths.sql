{{ config(materialized='view') }}

with partitions as (
    select variants.direct_variant, partitions.draw_partition, count(*) / max(partitions.draw_count) as draw_fraction
    from {{ ref_in_view('mta_variants') }} as variants
    inner join {{ ref_in_view('mta_draw_partitions') }} as partitions on variants.computed_variant = partitions.computed_variant
    group by variants.direct_variant, partitions.draw_partition
),

paths as (
    select partitions.direct_variant, paths.channel_ids, {{ sum_weighted_counts('paths', 'partitions.draw_fraction') }}
    from {{ ref_in_view('mta_variant_paths') }} as paths
    inner join partitions on paths.draw_partition = partitions.draw_partition
    group by partitions.direct_variant, paths.channel_ids
)

select
    direct_variant,
    {{ format_channels('channel_ids', ' > ') }} as path,
    {{ get_array_length('channel_ids') }} as touches,
    journeys,
    converting_journeys,
    conversions,
    revenue
from paths
cross join {{ ref_in_view('mta_channel_arrays') }}

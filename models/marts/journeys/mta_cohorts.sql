{{ config(materialized='view') }}

with partitions as (
    select draw_partition, count(*) / max(draw_count) as draw_fraction
    from {{ ref_in_view('mta_draw_partitions') }}
    where is_headline
    group by draw_partition
),

cohorts as (
    select paths.channel_set, paths.stratum, {{ sum_weighted_counts('paths', 'partitions.draw_fraction') }}
    from {{ ref_in_view('mta_variant_paths') }} as paths
    inner join partitions on paths.draw_partition = partitions.draw_partition
    group by paths.channel_set, paths.stratum
)

select
    {{ format_channels('channel_set', ' + ') }} as channels,
    {{ get_array_length('channel_set') }} as channel_count,
    stratum as confounder_values,
    journeys,
    converting_journeys,
    conversions,
    revenue
from cohorts
cross join {{ ref_in_view('mta_channel_arrays') }}

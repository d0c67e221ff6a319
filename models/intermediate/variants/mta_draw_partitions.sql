with computed_variants as (
    select computed_variant, draw_count, bool_or(is_headline) as is_headline
    from {{ ref('mta_duck', 'mta_variants') }}
    group by computed_variant, draw_count
),

draws as (
    select *, {{ unnest_array(generate_range(1, 'draw_count')) }} as draw
    from computed_variants
),

partitions as (
    select *, 'known' as draw_partition from draws
    union all
    select *, 'direct' as draw_partition from draws where computed_variant <> 'dropped'
    union all
    select
        *,
        case computed_variant
            when 'recorded' then 'unknown'
            when 'dropped' then 'dropped'
            else concat(computed_variant, ' ', draw)
        end as draw_partition
    from draws
)

select computed_variant, draw_partition, is_headline, cast(draw as int) as draw, draw_count
from partitions

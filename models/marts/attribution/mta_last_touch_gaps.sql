with attribution as (
    select * from {{ ref('mta_duck', 'mta_attribution') }}
),

last_touch as (
    select * from attribution where method = 'last_touch'
),

other_methods as (
    select * from attribution where method <> 'last_touch' and exists (select 1 from last_touch)
),

gaps as (
    select
        other_methods.method,
        other_methods.channel,
        other_methods.share,
        coalesce(last_touch.share, 0) as last_touch_share,
        coalesce(last_touch.share, 0) - other_methods.share as gap
    from other_methods
    left join last_touch on other_methods.channel = last_touch.channel
)

select
    gaps.*,
    gaps.gap - intervals.gap_below as gap_low,
    gaps.gap + intervals.gap_above as gap_high
from gaps
left join ({{ select_headline_intervals() }}) as intervals
    on gaps.method = intervals.method and gaps.channel = intervals.channel
order by gaps.method, gaps.channel

{{ config(materialized='table' if target.type == 'spark' else 'view') }}

-- State 0 is the start. State -1 is the end, for converting and non-converting journeys alike.
with transitions as (
    select
        draw_partition,
        converting_count,
        non_converting_count,
        revenue,
        {{ unnest_pairs('states', 0, -1, ['from_state', 'to_state']) }}
    from {{ ref_in_view('mta_state_paths') }}
)

select
    draw_partition,
    cast(from_state as bigint) as from_state,
    cast(to_state as bigint) as to_state,
    sum(converting_count) as converting_count,
    sum(non_converting_count) as non_converting_count,
    sum(revenue) as revenue
from transitions
group by draw_partition, transitions.from_state, transitions.to_state

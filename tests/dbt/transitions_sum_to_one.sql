-- Every state's probabilities add up to 1, and as many journeys leave a channel's state as enter it.
with flows as (
    select from_state as state, from_kind as kind, probability, journeys from {{ ref('mta_duck', 'mta_transitions') }}
    union all
    select to_state, to_kind, 0, -journeys from {{ ref('mta_duck', 'mta_transitions') }} where to_kind = 'channel'
)

select
    state,
    sum(probability) as probability,
    sum(journeys) as excess_journeys
from flows
group by state, kind
having abs(sum(probability) - 1) > 1e-9 or (kind = 'channel' and abs(sum(journeys)) > 1e-9 * sum(abs(journeys)))

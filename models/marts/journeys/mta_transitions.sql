{{ config(materialized='view') }}
{%- set settings = get_run_config().settings %}

with state_encoding as (
    {{ select_state_encoding(settings) }}
),

counts as (
    select
        counts.from_state,
        counts.to_state,
        sum(counts.converting_count / partitions.draw_count) as converting_count,
        sum(counts.non_converting_count / partitions.draw_count) as non_converting_count
    from {{ ref_in_view('mta_transition_counts') }} as counts
    inner join {{ ref_in_view('mta_draw_partitions') }} as partitions on counts.draw_partition = partitions.draw_partition
    where partitions.is_headline
    group by counts.from_state, counts.to_state
),

transitions as (
    select from_state as from_id, to_state as to_id, 'channel' as to_kind, converting_count + non_converting_count as journeys
    from counts
    where to_state > 0
    union all
    select from_state, 0, 'conversion', converting_count from counts where to_state < 0 and converting_count > 0
    union all
    select from_state, 0, 'exit', non_converting_count from counts where to_state < 0 and non_converting_count > 0
)

select
    case when from_id = 0 then '(start)' else {{ format_state('from_id', settings) }} end as from_state,
    case to_kind
        when 'conversion' then '(conversion)'
        when 'exit' then '(null)'
        else {{ format_state('to_id', settings) }}
    end as to_state,
    case when from_id = 0 then 'start' else 'channel' end as from_kind,
    to_kind,
    journeys,
    journeys / sum(journeys) over (partition by from_id) as probability
from transitions
cross join state_encoding

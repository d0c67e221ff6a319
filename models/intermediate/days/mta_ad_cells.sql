{{ config(enabled=has_causal()) }}
{%- set state_columns = get_ad_state_columns() | join(', ') %}

with ad_counts as (
    select
        ad_stratum,
        has_earlier_order,
        channel_id,
        next_ad_lag,
        next_order_lag,
        greatest(bounds.first_day - day_number, 0) as first_lag,
        least(bounds.last_day - day_number, {{ get_max_lag(get_run_config().settings) }}) as last_lag,
        count(*) as ad_count
    from {{ ref('mta_duck', 'mta_ad_days') }}
    cross join {{ ref('mta_duck', 'mta_day_bounds') }} as bounds
    group by 1, 2, 3, 4, 5, 6, 7
),

ad_lags as (
    select *, {{ unnest_array(generate_range('first_lag', 'last_lag')) }} as day_offset
    from ad_counts
),

cells as (
    select {{ state_columns }}, cast(sum(ad_count) as double) as days
    from (select {{ select_ad_state('day_offset') }}, ad_count from ad_lags)
    group by {{ state_columns }}
)

select *, row_number() over (order by {{ state_columns }}) - 1 as cell_index
from cells

{{ config(enabled=has_causal()) }}
{%- set user_days, state_columns = ref('mta_duck', 'mta_user_days'), get_day_state_columns() | join(', ') %}

-- The inactive days after each active one, counted from the start of the data. Equal runs are counted, not listed.
with inactive_runs as (
    select
        next_stratum as stratum,
        ad_level,
        case when conversions > 0 then day_number else last_order_day end
        + {{ get_recent_order_days() }} - bounds.first_data_day as recent_order_end,
        greatest(day_number + 1, bounds.first_day) - bounds.first_data_day as run_start,
        least(coalesce(next_day - 1, bounds.last_day), bounds.last_day) - bounds.first_data_day as run_end,
        count(*) as run_count
    from {{ user_days }}
    cross join {{ ref('mta_duck', 'mta_day_bounds') }} as bounds
    group by 1, 2, 3, 4, 5
),

segments as (
    select stratum, ad_level, run_count, 'never' as last_order, run_start, run_end
    from inactive_runs
    where recent_order_end is null
    union all
    select stratum, ad_level, run_count, 'this week', run_start, least(run_end, recent_order_end)
    from inactive_runs
    where recent_order_end is not null
    union all
    select stratum, ad_level, run_count, 'earlier', greatest(run_start, recent_order_end + 1), run_end
    from inactive_runs
    where recent_order_end is not null
),

segment_periods as (
    select *, {{ unnest_array(generate_range(to_period_number('run_start'), to_period_number('run_end'))) }} as period_number
    from segments
    where run_start <= run_end
),

days as (
    select
        {{ state_columns }},
        run_count * (
            least(run_end + 1, (period_number + 1) * (period_number + 1)) - greatest(run_start, period_number * period_number)
        ) as day_count,
        false as has_ad,
        false as has_touch,
        0 as conversions
    from segment_periods
    union all
    select {{ state_columns }}, 1, has_ad, has_touch, conversions
    from {{ user_days }}
    where is_fitted
),

cells as (
    select
        {{ state_columns }},
        cast(sum(day_count) as double) as days,
        cast(count_if(has_ad) as double) as ad_days,
        cast(count_if(has_touch) as double) as touched_days,
        cast(count_if(conversions > 0) as double) as converting_count,
        cast(count_if(conversions > 0 and has_touch) as double) as touched_converting,
        cast(sum(conversions) as double) as conversions,
        cast(sum(case when has_ad then conversions else 0 end) as double) as ad_day_conversions
    from days
    group by {{ state_columns }}
)

select *, row_number() over (order by {{ state_columns }}) - 1 as cell_index
from cells

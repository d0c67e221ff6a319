{{ config(enabled=has_causal()) }}

-- Replicates draw a weight for each day in this order, so it depends only on the data.
with days as (
    select
        user_days.user_key,
        user_days.day_number,
        user_days.conversions,
        user_days.revenue,
        cells.cell_index as day_cell_index,
        row_number() over (order by users.user_id, user_days.day_number) - 1 as day_index
    from {{ ref('mta_duck', 'mta_user_days') }} as user_days
    inner join {{ ref('mta_duck', 'stg_mta_users') }} as users on user_days.user_key = users.user_key
    inner join {{ ref('mta_duck', 'mta_day_cells') }} as cells on {{ match_columns('user_days', 'cells', get_day_state_columns()) }}
    where user_days.is_fitted and user_days.conversions > 0
),

recent_ads as (
    select days.day_index, {{ select_ad_state('days.day_number - ads.day_number') }}
    from days
    inner join {{ ref('mta_duck', 'mta_ad_days') }} as ads
        on
            days.user_key = ads.user_key
            and days.day_number - ads.day_number between 0 and {{ get_max_lag(get_run_config().settings) }}
),

day_ads as (
    select recent_ads.day_index, recent_ads.channel_id, recent_ads.lag_days, cells.cell_index as ad_cell_index
    from recent_ads
    inner join {{ ref('mta_duck', 'mta_ad_cells') }} as cells on {{ match_columns('recent_ads', 'cells', get_ad_state_columns()) }}
)

select days.*, day_ads.channel_id, day_ads.lag_days, day_ads.ad_cell_index, {{ generate_row_id() }} as row_id
from days
left join day_ads on days.day_index = day_ads.day_index

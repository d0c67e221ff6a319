{{ config(enabled=has_causal()) }}
{%- set beyond_max_lag = get_max_lag(get_run_config().settings) + 1 %}

with ads as (
    select
        user_key,
        day_number,
        stratum as ad_stratum,
        last_order_day is not null as has_earlier_order,
        next_order_day,
        {{ unnest_array('channel_set') }} as channel_id
    from {{ ref('mta_duck', 'mta_user_days') }}
)

-- least() ignores a null.
select
    user_key,
    day_number,
    ad_stratum,
    has_earlier_order,
    channel_id,
    least(lead(day_number) over (partition by user_key, channel_id order by day_number) - day_number, {{ beyond_max_lag }})
        as next_ad_lag,
    least(next_order_day - day_number, {{ beyond_max_lag }}) as next_order_lag
from ads

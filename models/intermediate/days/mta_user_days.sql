{{ config(enabled=has_causal()) }}
{%- set settings = get_run_config().settings %}
{%- set users = ref('mta_duck', 'stg_mta_users') %}
{%- set by_day = 'partition by user_key order by day_number' %}
{%- set earlier_days = 'over (%s rows between unbounded preceding and 1 preceding)' | format(by_day) %}

with bounds as (
    select * from {{ ref('mta_duck', 'mta_day_bounds') }}
),

activity as (
    select user_key, day_number, channel_id, activity_type, last_us, 0 as conversions, 0e0 as revenue
    from {{ ref('mta_duck', 'mta_day_touches') }}
    union all
    select user_key, day_number, null, 'order', occurred_us + 1, 1, revenue
    from {{ ref('mta_duck', 'mta_user_orders') }}
    union all
    -- A listed user is observed from the day before the data, and any other from their first row.
    select users.user_key, bounds.first_data_day - 1, null, 'listing', null, 0, 0e0
    from {{ users }} as users
    cross join bounds
    where users.listing_count > 0
),

days as (
    select
        user_key,
        day_number,
        coalesce({{ sort_distinct(collect_values('channel_id', "activity_type = 'ad'")) }}, {{ build_empty_array() }})
            as channel_set,
        bool_or(activity_type = 'ad') as has_ad,
        bool_or(activity_type in ('ad', 'visit')) as has_touch,
        min(case when activity_type = 'reaction' then channel_id end) as reaction_id,
        max(last_us) as last_us,
        sum(conversions) as conversions,
        sum(revenue) as revenue
    from activity
    group by user_key, day_number
),

-- A change of confounders applies from the next day, whether or not that day has a row.
days_with_strata as (
    select
        days.*,
        users.stratum as first_stratum,
        {{ 'coalesce(strata.stratum, users.stratum)' if settings.confounders else 'users.stratum' }} as next_stratum
    from days
    inner join {{ users }} as users on days.user_key = users.user_key
    {%- if settings.confounders %}
    left join ({{ select_user_strata(users) }}) as strata
        on days.user_key = strata.user_key and days.last_us >= strata.start_us and days.last_us < strata.end_us
    {%- endif %}
),

histories as (
    select
        *,
        coalesce(lag(next_stratum) over ({{ by_day }}), first_stratum) as stratum,
        max(case when conversions > 0 then day_number end) {{ earlier_days }} as last_order_day,
        min(case when conversions > 0 then day_number end) over ({{ by_day }} desc rows unbounded preceding) as next_order_day,
        -- The day's own ads count too. Given the total, when they came says nothing of how active the user is.
        sum({{ get_array_length('channel_set') }}) over ({{ by_day }} rows unbounded preceding) as ad_count,
        -- A first day without an ad is in the log only because of what the user did on it.
        has_ad or count(*) {{ earlier_days }} > 0 as is_comparable,
        lead(day_number) over ({{ by_day }}) as next_day
    from days_with_strata
)

select
    histories.*,
    is_comparable and day_number between bounds.first_day and bounds.last_day as is_fitted,
    cast(round(4 * log2(1 + ad_count)) as int) as ad_level,
    case
        when day_number - last_order_day <= {{ get_recent_order_days() }} then 'this week'
        when last_order_day is not null then 'earlier'
        else 'never'
    end as last_order,
    {{ to_period_number('day_number - bounds.first_data_day') }} as period_number
from histories
cross join bounds

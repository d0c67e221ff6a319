{%- set run = get_run_config() %}
{%- set lookback_us = get_lookback_micros(run.settings) %}
{%- set origins, channels = ref('mta_duck', 'mta_origins'), ref('mta_duck', 'mta_channels') %}

with label_counts as (
    select
        sum(anonymous_row_count) as rows_without_user,
        sum(unconverted_revenue_row_count) as unconverted_revenue_events,
        sum(case when channel_type = 'excluded' then click_count end) as excluded_clicks,
        (select count_if(spelling_count > 1) from {{ channels }}) as merged_spellings,
        (select min(channel) from {{ channels }} where spelling_count > 1) as merged_channel
    from {{ ref('mta_duck', 'mta_labels') }}
),

totals as (
    select
        untouched_conversions as conversions_without_touch,
        cast(conversions = 0 as int) as no_conversions,
        cast(has_unknown and not has_known as int) as all_touches_unknown
    from {{ ref('mta_duck', 'mta_totals') }}
),

origin_touches as (
    {%- if has_events() %}
    select origins.*, counts.touch_count
    from (
        select origin_id, count(touch_code) as touch_count from {{ ref('mta_duck', 'mta_timeline') }} group by origin_id
    ) as counts
    inner join {{ origins }} as origins on counts.origin_id = origins.origin_id
    {%- else %}
    select *, click_count as touch_count from {{ origins }} where channel_id is not null
    {%- endif %}
),

touch_counts as (
    select
        sum(touch_count) as touches,
        sum(case when is_unknown then touch_count end) as unknown_touches,
        sum(case when channel_type = 'direct' then touch_count end) as direct_touches,
        sum(case when channel_type = 'direct' and landing_page <> '/' then touch_count end) as deep_direct_touches,
        count(landing_page) > 0 as has_landing_pages
    from origin_touches
),

spend_counts as (
    select
        count_if(not is_counted) as spend_left_out,
        count(distinct case when is_counted and channel_id is null then channel end) as spend_without_touches,
        min(case when is_counted and channel_id is null then channel end) as channel_without_touches,
        min(case when is_counted then spend_date end) as first_spend_date,
        max(case when is_counted then spend_date end) as last_spend_date
    from {{ ref('mta_duck', 'mta_channel_spend') }}
),

{%- if has_events() %}

order_counts as (
    select
        count_if(is_repeat) as repeated_conversion_ids,
        count_if(not is_repeat and not {{ is_in_date_window('order_date', run.settings) }}) as conversions_outside_window,
        count_if(not is_repeat and revenue < 0) as negative_revenue,
        (select sum(listing_count - 1) from {{ ref('mta_duck', 'stg_mta_users') }} where listing_count > 1) as repeated_users
    from {{ ref('mta_duck', 'stg_mta_orders') }}
),

journey_counts as (
    select
        sum(expired_touches) as expired_touches,
        count_if(expired_touches > 0 and {{ get_array_length('touch_codes') }} = {{ run.max_path_length }})
            as journeys_capped,
        sum(case when journey_id > 0 and conversions > 1 then conversions - 1 end) as further_conversions,
        count_if(conversions > 0 and ended_us - period.first_us < {{ lookback_us }}) as journeys_cut_at_start,
        count_if(is_counted and conversions = 0 and period.last_us - ended_us < {{ lookback_us }}) as journeys_cut_at_end
    from {{ ref('mta_duck', 'mta_journey_paths') }}
    cross join {{ ref('mta_duck', 'mta_period') }} as period
),

tie_counts as (
    select sum(conversions) as conversions_with_ties
    from (select distinct journey_id, conversions from {{ ref('mta_duck', 'mta_converting_touches') }} where is_tied)
),

conversions_outside_spend_dates as (
    select count(*) as conversions_beyond_spend_dates
    from {{ ref('mta_duck', 'mta_credited_orders') }}
    cross join spend_counts
    where order_date not between spend_counts.first_spend_date and spend_counts.last_spend_date
)

select *, unconverted_revenue_events as revenue_without_conversion
from order_counts
cross join journey_counts
cross join tie_counts
cross join conversions_outside_spend_dates
{%- else %}

path_counts as (
    select
        count_if(conversions + non_converting_count = 0) as paths_without_journeys,
        count_if(conversions = 0 and revenue <> 0) as revenue_without_conversion
    from {{ ref('mta_duck', 'stg_mta_paths') }}
)

select *
from path_counts
{%- endif %}
cross join label_counts
cross join totals
cross join touch_counts
cross join spend_counts

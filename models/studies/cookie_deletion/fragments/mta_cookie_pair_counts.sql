{{ config(materialized='ephemeral') }}

with span_clicks as (
    select
        span_id,
        last_click_id,
        unnest(generate_series(first_click_id, last_click_id)) as click_id
    from {{ ref('mta_duck', 'mta_cookie_spans') }}
    where last_click_id > first_click_id
),

clicks as (
    select
        clicks.*,
        span_clicks.span_id,
        -- The dwell time of a fragment's last click is not observed.
        case when clicks.click_id = span_clicks.last_click_id then 0 else clicks.dwell_us end as observed_dwell_us
    from span_clicks
    inner join {{ ref('mta_duck', 'mta_cookie_batch_clicks') }} as clicks on span_clicks.click_id = clicks.click_id
)

select
    span_id,
    item_code,
    category_code,
    any_value(item_rank) as item_rank,
    any_value(category_rank) as category_rank,
    count(*) as clicks,
    min(click_id) as first_click_id,
    max(click_id) as last_click_id,
    sum(observed_dwell_us / 1e6) as dwell_seconds,
    max(observed_dwell_us) as max_dwell_us,
    bool_or(has_purchase) as has_purchase
from clicks
group by span_id, item_code, category_code

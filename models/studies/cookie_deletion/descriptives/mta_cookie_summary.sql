with sessions as (
    select
        cast(sum(clicks) as bigint) as clicks,
        count(*) as sessions,
        count(*) filter (where is_buying) as buying_sessions,
        avg(cast(is_buying as int)) as buying_share,
        avg(clicks) as clicks_per_session,
        count(*) filter (where clicks = 1) as one_click_sessions
    from {{ ref('mta_duck', 'mta_cookie_sessions') }}
),

items as (
    select count(*) as items_clicked from {{ ref('mta_duck', 'mta_cookie_labels') }}
    where kind = 'item'
),

buys as (
    select
        count(click_id) as buys,
        count(distinct item) filter (where click_id is not null) as items_bought,
        count(*) - count(click_id) as buys_without_clicks,
        count(*) filter (where click_id is not null and is_before_first_click) as buys_before_first_click,
        count(distinct session_key) filter (where seconds_after_last_click < 0) as sessions_clicking_after_buying,
        median(seconds_after_last_click) as median_seconds_to_buy
    from {{ ref('mta_duck', 'mta_cookie_buys') }}
)

select
    sessions.*,
    items.*,
    buys.*
from sessions
cross join items
cross join buys

-- A session belongs to the period of its last click, so a training session has no click from a later period.
with sessions as (
    select
        session_key,
        max(click_id) as last_click_id,
        max(clicked_us) as ended_us,
        min(click_id) as first_click_id,
        count(*) as clicks
    from {{ ref('mta_duck', 'mta_cookie_clicks') }}
    group by session_key
),

split_boundaries as (
    select quantile_disc(ended_us, [0.6, 0.8]) as period_ends from sessions
)

select
    sessions.*,
    session_keys.session_hash,
    sessions.session_key in (
        select buys.session_key from {{ ref('mta_duck', 'mta_cookie_buys') }} as buys
        where buys.session_key is not null
    ) as is_buying,
    case
        when sessions.ended_us <= split_boundaries.period_ends[1] then 'training'
        when sessions.ended_us <= split_boundaries.period_ends[2] then 'validation'
        else 'test'
    end as split
from sessions
inner join {{ ref('mta_duck', 'mta_cookie_session_keys') }} as session_keys
    on sessions.session_key = session_keys.session_key
cross join split_boundaries

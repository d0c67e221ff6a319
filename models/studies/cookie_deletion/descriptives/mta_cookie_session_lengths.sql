with sessions as (
    select
        session_key,
        is_buying,
        least(clicks, 20) as clicks
    from {{ ref('mta_duck', 'mta_cookie_sessions') }}
),

session_counts as (
    select
        clicks,
        count(*) filter (where is_buying) as buying_sessions,
        count(*) filter (where not is_buying) as other_sessions
    from sessions
    group by clicks
),

dwell_times as (
    select
        sessions.clicks,
        sum(clicks.dwell_us) / count(clicks.dwell_us) / 1e6 as mean_dwell_seconds,
        median(clicks.dwell_us) / 1e6 as median_dwell_seconds
    from {{ ref('mta_duck', 'mta_cookie_clicks') }} as clicks
    inner join sessions on clicks.session_key = sessions.session_key
    where clicks.dwell_us is not null
    group by sessions.clicks
)

select
    session_counts.*,
    dwell_times.mean_dwell_seconds,
    dwell_times.median_dwell_seconds
from session_counts
left join dwell_times on session_counts.clicks = dwell_times.clicks
order by session_counts.clicks

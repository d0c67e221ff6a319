with users as (
    select
        lifetime_days,
        user_id,
        count(distinct cookie_id) as cookies
    from {{ ref('mta_duck', 'mta_cookie_ids') }}
    group by lifetime_days, user_id
)

select
    lifetime_days,
    count(*) as users,
    avg(cookies) as cookies_per_user,
    avg(cast(cookies > 1 as int)) as split_user_share
from users
group by lifetime_days

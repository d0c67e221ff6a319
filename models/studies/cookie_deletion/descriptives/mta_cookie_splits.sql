{%- set timezone = get_cookie_study().settings.timezone %}

with splits as (
    select
        split,
        count(*) as sessions,
        count(*) filter (where is_buying) as buying_sessions,
        max(ended_us) as ended_us
    from {{ ref('mta_duck', 'mta_cookie_sessions') }}
    group by split
)

select
    periods.split,
    {{ to_local_time('splits.ended_us', timezone) }} as ends_at,
    coalesce(splits.sessions, 0) as sessions,
    coalesce(splits.buying_sessions, 0) as buying_sessions
from (values (1, 'training'), (2, 'validation'), (3, 'test')) as periods (split_index, split)
left join splits on periods.split = splits.split
order by periods.split_index

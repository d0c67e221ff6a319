{%- set settings = get_cookie_study().settings %}

with activity as (
    select
        clicked_us as occurred_us,
        true as is_click
    from {{ ref('mta_duck', 'mta_cookie_clicks') }}

    union all

    select
        bought_us as occurred_us,
        false as is_click
    from {{ ref('mta_duck', 'mta_cookie_buys') }}
    where click_id is not null
)

select
    {{ to_local_date('occurred_us', settings) }} as date,
    count(*) filter (where is_click) as clicks,
    count(*) filter (where not is_click) as buys
from activity
group by all
order by date

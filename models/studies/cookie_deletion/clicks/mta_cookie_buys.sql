{%- set study = get_cookie_study() %}
{%- set buys = study.inputs.buys %}

with typed_buys as (
    select
        {{ read_id(buys, 'session_id') }} as session_id,
        {{ read_micros(buys, study.settings) }} as bought_us,
        {{ read_id(buys, 'item_id') }} as item
    from {{ get_input_relation(buys) }}
),

buys as (
    select
        session_keys.session_key,
        typed_buys.bought_us,
        typed_buys.item
    from typed_buys
    left join {{ ref('mta_duck', 'mta_cookie_session_keys') }} as session_keys
        on typed_buys.session_id = session_keys.session_id
),

clicks as (
    select * from {{ ref('mta_duck', 'mta_cookie_clicks') }}
    where session_key in (select buys.session_key from buys)
),

sessions as (
    select
        session_key,
        min(click_id) as first_click_id,
        min(clicked_us) as started_us,
        max(clicked_us) as ended_us
    from clicks
    group by session_key
),

click_times as (
    select
        session_key,
        clicked_us,
        max(click_id) as click_id
    from clicks
    group by session_key, clicked_us
)

-- A buy belongs to the last click at or before it, or, if there is none, to its session's first click.
select
    buys.*,
    coalesce(click_times.click_id, sessions.first_click_id) as click_id,
    buys.bought_us < sessions.started_us as is_before_first_click,
    (buys.bought_us - sessions.ended_us) / 1e6 as seconds_after_last_click
from buys
left join sessions on buys.session_key = sessions.session_key
asof left join click_times on buys.session_key = click_times.session_key and buys.bought_us >= click_times.clicked_us

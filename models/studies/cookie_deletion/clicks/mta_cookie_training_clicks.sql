{{ config(materialized='ephemeral') }}

-- Lifetimes and popularity ranks are estimated from these clicks only, so later periods do not leak into training.
select
    item_code,
    category_code,
    dwell_us
from {{ ref('mta_duck', 'mta_cookie_clicks') }}
where session_key in (
    select sessions.session_key from {{ ref('mta_duck', 'mta_cookie_sessions') }} as sessions
    where sessions.split = 'training'
)

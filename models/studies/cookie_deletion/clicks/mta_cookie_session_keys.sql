with sessions as (
    select distinct session_id from {{ ref('mta_duck', 'mta_cookie_clicks_typed') }}
)

-- Different ids can have the same hash, so session_hash only sorts the sessions and seeds their draws.
select
    session_id,
    hash(session_id) as session_hash,
    row_number() over (order by hash(session_id), session_id) as session_key
from sessions

with encoded_clicks as (
    select
        sessions.session_key,
        clicks.clicked_us,
        items.code as item_code,
        categories.code as category_code
    from {{ ref('mta_duck', 'mta_cookie_clicks_typed') }} as clicks
    inner join {{ ref('mta_duck', 'mta_cookie_session_keys') }} as sessions on clicks.session_id = sessions.session_id
    inner join {{ ref('mta_duck', 'mta_cookie_labels') }} as items on clicks.item = items.label and items.kind = 'item'
    inner join {{ ref('mta_duck', 'mta_cookie_labels') }} as categories
        on clicks.category = categories.label and categories.kind = 'category'
    order by sessions.session_key, clicks.clicked_us, item_code, category_code
)

-- Windows without a partition stream through the sorted rows.
select
    *,
    row_number() over () as click_id,
    case when lead(session_key) over () = session_key then lead(clicked_us) over () - clicked_us end as dwell_us
from encoded_clicks

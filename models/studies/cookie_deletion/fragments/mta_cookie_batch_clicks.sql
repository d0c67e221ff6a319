{{ config(materialized='ephemeral') }}

with popular as (
    select * from {{ ref('mta_duck', 'mta_cookie_popular') }}
)

select
    clicks.*,
    items.popularity_rank as item_rank,
    categories.popularity_rank as category_rank,
    clicks.click_id in (
        select buys.click_id from {{ ref('mta_duck', 'mta_cookie_buys') }} as buys
        where {{ is_in_batch('buys.click_id') }}
    ) as has_purchase
from {{ ref('mta_duck', 'mta_cookie_clicks') }} as clicks
left join popular as items on clicks.item_code = items.code and items.kind = 'item'
left join popular as categories on clicks.category_code = categories.code and categories.kind = 'category'
where {{ is_in_batch('clicks.click_id') }}

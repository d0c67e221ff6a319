{{ config(materialized='mta_batched_table', meta={'batch_query': 'select_click_batches'}) }}
-- depends_on: {{ ref('mta_duck', 'mta_cookie_sessions') }}, {{ ref('mta_duck', 'mta_cookie_intensities') }}

with spans as not materialized (
    select
        spans.span_id,
        spans.intensity_bits,
        spans.started_us,
        spans.first_click_id as fragment_id,
        last_clicks.*,
        last_clicks.clicked_us as ended_us,
        cast(spans.last_click_id - spans.first_click_id + 1 as int) as clicks
    from {{ ref('mta_duck', 'mta_cookie_spans') }} as spans
    inner join {{ ref('mta_duck', 'mta_cookie_batch_clicks') }} as last_clicks on spans.last_click_id = last_clicks.click_id
)

select  -- noqa: AM07
    spans.intensity_bits,
    spans.session_key,
    spans.fragment_id,
    spans.started_us,
    spans.ended_us,
    spans.clicks,
    items.* exclude (items.span_id),  -- noqa: AM04
    categories.* exclude (categories.span_id)
from spans
inner join {{ ref('mta_duck', 'mta_cookie_item_features') }} as items on spans.span_id = items.span_id
inner join {{ ref('mta_duck', 'mta_cookie_category_features') }} as categories on items.span_id = categories.span_id
where spans.clicks > 1

union all by name

-- Most fragments are a single click, which needs no aggregation.
select
    intensity_bits,
    session_key,
    fragment_id,
    started_us,
    ended_us,
    clicks,
    clicks as items,
    clicks as categories,
    clicks as item_category_pairs,
    0 as max_dwell_us,
    has_purchase,
    [item_code] as top_items,
    [category_code] as top_categories,
    item_code as first_item_clicked_1,
    item_code as last_item_clicked_1,
    case when item_rank is not null then [{{ build_popular_entry('item_rank', 1, 0) }}] end as popular_items,
    case when category_rank is not null then [{{ build_popular_entry('category_rank', 1, 0) }}] end as popular_categories
from spans
where clicks = 1

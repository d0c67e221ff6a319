{{ config(materialized='ephemeral') }}

with click_counts as (
    {{ select_click_counts('category') }}
)

select
    span_id,
    cast(count(*) as int) as categories,
    cast(sum(pair_count) as int) as item_category_pairs,
    max(max_dwell_us) as max_dwell_us,
    bool_or(has_purchase) as has_purchase,
    {{ collect_most_clicked(3) }} as top_categories,
    list({{ build_popular_entry('popularity_rank', 'clicks', 'dwell_seconds') }})
    filter (where popularity_rank is not null) as popular_categories
from click_counts
group by span_id

{{ config(materialized='ephemeral') }}

with click_counts as (
    {{ select_click_counts('item') }}
)

select
    span_id,
    cast(count(*) as int) as items,
    {{ collect_most_clicked(5) }} as top_items,
    {%- for min_clicks in range(1, 6) %}
    min_by(code, case when clicks >= {{ min_clicks }} then first_click_id end) as first_item_clicked_{{ min_clicks }},
    max_by(code, case when clicks >= {{ min_clicks }} then last_click_id end) as last_item_clicked_{{ min_clicks }},
    {%- endfor %}
    list({{ build_popular_entry('popularity_rank', 'clicks', 'dwell_seconds') }})
    filter (where popularity_rank is not null) as popular_items
from click_counts
group by span_id

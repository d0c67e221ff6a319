{{ config(materialized='view') }}
{%- set timezone = get_cookie_study().settings.timezone %}

with spans as (
    select
        *,
        {{ to_local_time('started_us', timezone) }} as started_at,
        {{ to_local_time('ended_us', timezone) }} as ended_at,
        (ended_us - started_us) / 1e6 as total_dwell_seconds
    from {{ ref_in_view('mta_cookie_span_features') }}
),

-- Lim (2021), Table 4, row by row. The code 0 means that the fragment has no such item or category.
features as (
    select
        intensity_bits,
        session_key,
        fragment_id,
        has_purchase,
        {{ encode_cyclic_time('started_at', 'first_click') }},
        {{ encode_cyclic_time('ended_at', 'last_click') }},
        total_dwell_seconds,
        total_dwell_seconds / greatest(clicks - 1, 1) as mean_dwell_seconds,
        max_dwell_us / 1e6 as max_dwell_seconds,
        clicks,
        items,
        categories,
        item_category_pairs,
        {%- for rank in range(1, 6) %}
        coalesce(top_items[{{ rank }}], 0) as top_item_{{ rank }},
        {%- endfor %}
        {%- for rank in range(1, 4) %}
        coalesce(top_categories[{{ rank }}], 0) as top_category_{{ rank }},
        {%- endfor %}
        {%- for min_clicks in range(1, 6) %}
        coalesce(first_item_clicked_{{ min_clicks }}, 0) as first_item_clicked_{{ min_clicks }},
        coalesce(last_item_clicked_{{ min_clicks }}, 0) as last_item_clicked_{{ min_clicks }},
        {%- endfor %}
        popular_items,
        popular_categories
    from spans
)

{{ expand_intensities('features') }}

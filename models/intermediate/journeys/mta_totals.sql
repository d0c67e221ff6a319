{%- set path_length = get_array_length('touch_codes') %}

select
    coalesce(sum(converting_count + non_converting_count), 0) as journeys,
    coalesce(sum(conversions), 0) as conversions,
    coalesce(sum(revenue), 0) as revenue,
    coalesce(sum(case when {{ path_length }} = 0 then conversions end), 0) as untouched_conversions,
    coalesce(sum(case when {{ path_length }} = 0 then revenue end), 0) as untouched_revenue,
    coalesce(bool_or(draw_partition = 'direct'), false) as has_direct,
    coalesce(bool_or(draw_partition = 'unknown'), false) as has_unknown,
    coalesce(bool_or({{ get_array_max('touch_codes') }} > 0), false) as has_known
from {{ ref('mta_duck', 'mta_recorded_paths') }}

{# In a scan of sort_by_user(): whether a row is its user's first, or follows a gap longer than the lookback. #}
{% macro is_after_inactivity(settings) -%}
    (
        user_key is distinct from {{ get_previous_value('user_key') }}
        or occurred_us - {{ get_previous_value('occurred_us') }} > {{ get_lookback_micros(settings) }}
    )
{%- endmacro %}

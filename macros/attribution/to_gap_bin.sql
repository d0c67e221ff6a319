{# The bin of a gap of `micros`. Bins widen with the gap, and bin 100 holds the gaps of a lookback or more. #}
{% macro to_gap_bin(micros, settings) -%}
    cast(floor(100 * sqrt(least(greatest({{ micros }}, 0) / {{ format_double(settings.lookback_days * 8.64e10) }}, 1))) as int)
{%- endmacro %}

{# The weight of the touch at `touch_position` of `touch_count`, for each method that the registry gives the grain
   POSITION. Position 0 is the baseline. The weights of a path sum to 1. #}

{% macro get_first_touch_weight(settings) %}cast(touch_position = 1 as int){% endmacro %}

{% macro get_last_touch_weight(settings) %}cast(touch_position = touch_count as int){% endmacro %}

{% macro get_last_non_direct_weight(settings) -%}
    cast(touch_position = coalesce(last_non_direct_position, touch_count) as int)
{%- endmacro %}

{% macro get_linear_weight(settings) %}cast(touch_position > 0 as int) / touch_count{% endmacro %}

{% macro get_position_based_weight(settings) -%}
    {%- set first, middle, last = settings.position_weights -%}
    {%- set first_of_two = first / (first + last) if first + last else 0.5 -%}
    case
        when touch_position = 0 then 0
        when touch_count = 1 then 1
        when touch_count = 2 and touch_position = 1 then {{ format_double(first_of_two) }}
        when touch_count = 2 then {{ format_double(1 - first_of_two) }}
        when touch_position = 1 then {{ format_double(first / (first + middle + last)) }}
        when touch_position = touch_count then {{ format_double(last / (first + middle + last)) }}
        else {{ format_double(middle / (first + middle + last)) }} / (touch_count - 2)
    end
{%- endmacro %}

{# The number of days for which an order counts as recent. #}
{% macro get_recent_order_days() %}{{ return(7) }}{% endmacro %}

{# The most days after an ad on which it may have an effect. #}
{% macro get_max_lag(settings) %}{{ return([14, settings.lookback_days | round(0, 'ceil') | int] | min) }}{% endmacro %}

{# The columns that identify a user's state on a day. #}
{% macro get_day_state_columns() %}{{ return(['stratum', 'ad_level', 'last_order', 'period_number']) }}{% endmacro %}

{# The columns that identify an ad's state on a day from its own onward. #}
{% macro get_ad_state_columns() %}
    {{ return(['ad_stratum', 'has_earlier_order', 'channel_id', 'lag_days', 'is_superseded', 'is_after_order']) }}
{% endmacro %}

{# Period p starts p * p days into the data. Periods lengthen, as a count of earlier ads changes its meaning more slowly. #}
{% macro to_period_number(elapsed_days) %}cast(floor(sqrt(greatest({{ elapsed_days }}, 0))) as int){% endmacro %}

{# In a select list on mta_ad_days: the ad's state `lag_days` after its day. #}
{% macro select_ad_state(lag_days) -%}
    ad_stratum,
    has_earlier_order,
    channel_id,
    cast({{ lag_days }} as int) as lag_days,
    {{ lag_days }} >= next_ad_lag as is_superseded,
    {{ lag_days }} > next_order_lag as is_after_order
{%- endmacro %}

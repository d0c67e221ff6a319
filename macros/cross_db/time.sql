{# Times are stored as microseconds since the Unix epoch, in columns that end with _us. #}

{# `timezone` is the zone of a timestamp that has no offset, and none for one that has. #}
{% macro to_micros(timestamp, timezone) %}{{ return(adapter.dispatch('to_micros', 'mta_duck')(timestamp, timezone)) }}{% endmacro %}
{% macro default__to_micros(timestamp, timezone) -%}
    {%- if timezone is none -%} epoch_us({{ timestamp }})
    {%- elif timezone == 'UTC' -%} epoch_us(cast({{ timestamp }} as timestamp))
    {%- else -%} epoch_us(timezone({{ quote_literal(timezone) }}, cast({{ timestamp }} as timestamp)))
    {%- endif %}
{%- endmacro %}

{# The session's time zone is UTC, so casts between the two timestamp types change no value. #}
{% macro spark__to_micros(timestamp, timezone) -%}
    {%- set instant = 'cast(' ~ timestamp ~ ' as timestamp_ltz)' -%}
    {%- if timezone is none or timezone == 'UTC' -%} unix_micros({{ instant }})
    {%- else -%}
        {#- For an ambiguous local time, Spark chooses the earlier instant and DuckDB the later. -#}
        {%- set zone = quote_literal(timezone) -%}
        {%- set earlier = 'to_utc_timestamp(%s, %s)' | format(instant, zone) -%}
        {%- set later = 'to_utc_timestamp(%s + interval 3 hours, %s) - interval 3 hours' | format(instant, zone) -%}
        unix_micros(if(from_utc_timestamp({{ later }}, {{ zone }}) = {{ instant }}, {{ later }}, {{ earlier }}))
    {%- endif %}
{%- endmacro %}

{# A timestamp without an offset. #}
{% macro to_local_time(micros, timezone) %}{{ return(adapter.dispatch('to_local_time', 'mta_duck')(micros, timezone)) }}{% endmacro %}
{% macro default__to_local_time(micros, timezone) -%}
    {%- if timezone == 'UTC' -%} make_timestamp({{ micros }})
    {%- else -%} timezone({{ quote_literal(timezone) }}, make_timestamptz({{ micros }}))
    {%- endif %}
{%- endmacro %}
{% macro spark__to_local_time(micros, timezone) -%}
    cast(from_utc_timestamp(timestamp_micros({{ micros }}), {{ quote_literal(timezone) }}) as timestamp_ntz)
{%- endmacro %}

{% macro to_local_date(micros, settings) %}cast({{ to_local_time(micros, settings.timezone) }} as date){% endmacro %}

{# Days since the Unix epoch. #}
{% macro to_day_number(date) %}{{ divide_integers(to_micros(date, 'UTC'), 86400000000) }}{% endmacro %}

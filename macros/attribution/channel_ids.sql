{# Real channels are numbered from 1, in order of name. Credit can also go to these two. #}
{% macro get_baseline_id() %}{{ return(0) }}{% endmacro %}
{% macro get_unattributed_id() %}{{ return(-1) }}{% endmacro %}

{# The next two macros read columns of mta_channel_arrays, which the query must cross join. #}

{% macro is_direct_or_unknown(channel_id) %}array_contains(direct_or_unknown_ids, {{ channel_id }}){% endmacro %}

{# An array of channel ids as text such as "a > b". The id 0 is omitted. #}
{% macro format_channels(channel_ids, separator) -%}
    {%- set names = transform_array(channel_ids, 'id', get_element('channel_names', 'nullif(id, 0)')) -%}
    coalesce({{ join_strings(names, separator) }}, '')
{%- endmacro %}

{# The rows of mta_margins for the headline variant, with each channel's name. #}
{% macro select_headline_intervals() -%}
    select intervals.*, channels.channel
    from {{ ref('mta_duck', 'mta_margins') }} as intervals
    inner join {{ ref('mta_duck', 'mta_variants') }} as variants on intervals.computed_variant = variants.computed_variant
    inner join {{ ref('mta_duck', 'mta_channels') }} as channels on intervals.channel_id = channels.channel_id
    where variants.is_headline
{%- endmacro %}

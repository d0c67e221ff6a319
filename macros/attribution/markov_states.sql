{# A Markov state is a window of channel ids, encoded as the digits of one integer with the first touch lowest.
   These macros read state_base from mta_channel_arrays and markov_order from mta_markov_orders. #}

{% macro get_max_markov_order(settings) %}{{ return(6 if settings.markov_order == 'auto' else settings.markov_order) }}{% endmacro %}

{# The value of a digit, or null past the chosen order. It is below 2^53, so power() is exact. #}
{% macro get_digit_value(offset) -%}
    case when markov_order > {{ offset }} then cast(power(state_base, {{ offset }}) as bigint) end
{%- endmacro %}

{# The states of a path. A path that is shorter than the order is one short state. #}
{% macro encode_states(channel_ids, settings) -%}
    {%- set terms = [] -%}
    {%- for offset in range(get_max_markov_order(settings)) -%}
        {%- do terms.append('coalesce(%s * digit_%d, 0)' | format(get_element(channel_ids, 'start + ' ~ offset), offset)) -%}
    {%- endfor -%}
    {%- set starts = generate_range(1, 'greatest(%s - markov_order + 1, 1)' | format(get_array_length(channel_ids))) -%}
    {{ channel_ids if terms | length == 1 else transform_array(starts, 'start', terms | join(' + ')) }}
{%- endmacro %}

{% macro format_state(state, settings) -%}
    {%- set digits = [] -%}
    {%- for offset in range(get_max_markov_order(settings)) -%}
        {%- do digits.append('cast(' ~ divide_integers(state, 'digit_' ~ offset) ~ ' % state_base as int)') -%}
    {%- endfor -%}
    {{ format_channels(build_array(digits), ' > ') }}
{%- endmacro %}

{# One row: mta_channel_arrays, markov_order, and the columns digit_0, digit_1 and so on that the macros above read. #}
{% macro select_state_encoding(settings) -%}
    select
        {%- for offset in range(get_max_markov_order(settings)) %}
        {{ get_digit_value(offset) }} as digit_{{ offset }},
        {%- endfor %}
        channel_names,
        state_base,
        markov_order
    from {{ ref_in_view('mta_channel_arrays') }}
    cross join {{ ref_in_view('mta_markov_orders') }}
    where is_chosen
{%- endmacro %}

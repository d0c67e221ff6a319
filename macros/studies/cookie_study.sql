{# The settings and inputs that `mta-duck study cookie-deletion` passes in the var mta_cookie_study.
   While dbt parses, the var has only the names of the inputs, and the other values are placeholders. #}
{% macro get_cookie_study() %}
    {% set study = var('mta_cookie_study', {}) %}
    {% set placeholders = {
        'timezone': 'UTC', 'seed': 0, 'seeds': 1, 'intensities': [], 'cookie_lifetimes_days': [1], 'deleting_share': 1,
    } %}
    {% do placeholders.update(study.get('settings', {})) %}
    {{ return({
        'settings': placeholders, 'inputs': study.get('inputs', {}), 'clicks_per_batch': study.get('clicks_per_batch', 1),
    }) }}
{% endmacro %}

{# A uniform draw in (0, 1) that depends only on `id_hash` and `seed`, not on row order or thread count. #}
{% macro draw_uniform(id_hash, seed) -%}
    ((hash(xor({{ id_hash }}, hash(cast({{ seed }} as bigint) + 1))) >> 12) + 0.5e0) / {{ 2 ** 52 }}
{%- endmacro %}

{# Ranges of whole sessions with about `clicks_per_batch` clicks each, so that memory is bounded by the batch size.
   Every batch also carries the lifetimes, in the order of intensity_bit. #}
{% macro select_click_batches() -%}
    select
        min(first_click_id) as first_id,
        max(last_click_id) as last_id
        {%- for number in mta_duck.get_lifetime_numbers() %},
        (
            select lifetime_us from {{ ref('mta_duck', 'mta_cookie_intensities') }} where intensity_bit = {{ 2 ** number }}
        ) as lifetime_us_{{ number }}
        {%- endfor %}
    from {{ ref('mta_duck', 'mta_cookie_sessions') }}
    group by first_click_id // {{ mta_duck.get_cookie_study().clicks_per_batch }}
    order by first_id
{%- endmacro %}

{# One number, from 1, for each intensity of the settings and for the intensity `none`. #}
{% macro get_lifetime_numbers() %}
    {{ return(range(1, mta_duck.get_cookie_study().settings.intensities | length + 2) | list) }}
{% endmacro %}

{% macro select_lifetime_batches() -%}
    select * from {{ ref('mta_duck', 'mta_cookie_lifetimes') }}
{%- endmacro %}

{# Each user's confounder values from start_us up to end_us. Call it only if there are confounders. #}
{% macro select_user_strata(users, condition='true') -%}
    select user_key, spans.span.start_us, spans.span.end_us, spans.span.stratum
    from (select user_key, {{ unnest_array('stratum_spans') }} as span from {{ users }} where {{ condition }}) as spans
{%- endmacro %}

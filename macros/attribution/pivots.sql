{# Weights and credit are computed in a column per method, which is several times faster than in a row per method.
   This turns the columns <method>_conversions and <method>_revenue into rows of method, conversions and revenue. #}
{% macro unpivot_credit(methods) -%}
    unpivot ((conversions, revenue) for method in (
        {%- for method in methods %}
        ({{ method }}_conversions, {{ method }}_revenue) as {{ method }}{{ ',' if not loop.last }}
        {%- endfor %}
    ))
{%- endmacro %}

{# In a query of mta_fit_records that is grouped by term: one column per statistic in `names`. #}
{% macro pivot_statistics(names) -%}
    {%- for name in names -%}
        max(case when name = '{{ name }}' then value end) as {{ name }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{# The count columns of a mart, as sums over `relation` in which each row has the weight `weight`. #}
{% macro sum_weighted_counts(relation, weight) -%}
    sum(({{ relation }}.converting_count + {{ relation }}.non_converting_count) * {{ weight }}) as journeys,
    sum({{ relation }}.converting_count * {{ weight }}) as converting_journeys,
    sum({{ relation }}.conversions * {{ weight }}) as conversions,
    sum({{ relation }}.revenue * {{ weight }}) as revenue
{%- endmacro %}

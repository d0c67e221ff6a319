{%- set run = get_run_config() %}

{% call skip_unless_run_is_complete() %}
-- By method and channel, each finer table holds the credit of mta_attribution. They need events, and leave out markov.
with differences as (
    {%- for detail in ['mta_attribution_daily', 'mta_attribution_campaigns', 'mta_touch_credits'] %}
    select '{{ detail }}' as detail, method, channel, conversions, revenue from {{ ref(detail) }}
    union all
    select '{{ detail }}', method, channel, -conversions, -revenue
    from {{ ref('mta_duck', 'mta_attribution') }}
    where method <> 'markov' and {{ 'true' if run.inputs.events else 'false' }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    detail,
    method,
    channel,
    sum(conversions) as excess_conversions,
    sum(revenue) as excess_revenue
from differences
group by detail, method, channel
having
    abs(sum(conversions)) > 1e-9 * (1 + sum(abs(conversions)))
    or abs(sum(revenue)) > 1e-9 * (1 + sum(abs(revenue)))
{% endcall %}

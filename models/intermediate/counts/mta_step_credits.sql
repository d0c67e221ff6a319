{{ config(materialized='view') }}
{%- set methods = get_run_config().methods %}
{%- set journey_weights = ref_in_view('mta_journey_weights') if has_events() %}

{%- if methods.journey %}
-- The credit of a recorded path's touch per conversion. Each completion takes its part of it.
with touch_rates as (
    select
        {%- for method in methods.journey %}
        sum(conversions * {{ method }}) / sum(conversions) as {{ method }}_conversions,
        sum(revenue * {{ method }}) / sum(conversions) as {{ method }}_revenue,
        {%- endfor %}
        path_id,
        touch_number,
        is_dropped
    from {{ journey_weights }}
    group by path_id, touch_number, is_dropped
)
{%- endif %}

select
    {%- for method in methods.position %}
    steps.conversions * steps.{{ method }} as {{ method }}_conversions,
    steps.revenue * steps.{{ method }} as {{ method }}_revenue,
    {%- endfor %}
    {%- for method in methods.journey %}
    steps.conversions * coalesce(touch_rates.{{ method }}_conversions, 0) as {{ method }}_conversions,
    steps.conversions * coalesce(touch_rates.{{ method }}_revenue, 0) as {{ method }}_revenue,
    {%- endfor %}
    steps.draw_partition,
    steps.path_id,
    steps.completion_number,
    steps.channel_id
from {{ ref_in_view('mta_path_steps') }} as steps
{%- if methods.journey %}
left join touch_rates
    on
        steps.path_id = touch_rates.path_id
        and steps.touch_number = touch_rates.touch_number
        and (steps.draw_partition = 'dropped') = touch_rates.is_dropped
{%- endif %}

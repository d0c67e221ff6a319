{%- set run = get_run_config() %}
{%- set methods = get_split_methods(run) %}

{%- if has_events() %}
with orders as (
    select
        journey_id,
        order_date,
        count(*) as conversions,
        sum(revenue) as revenue
    from {{ ref('mta_duck', 'mta_credited_orders') }}
    group by journey_id, order_date
),

daily_credits as (
    select
        {%- for method in methods %}
        cast(sum(orders.conversions * weights.{{ method }}) as double) as {{ method }}_conversions,
        cast(sum(orders.revenue * weights.{{ method }}) as double) as {{ method }}_revenue,
        {%- endfor %}
        orders.order_date,
        weights.channel_id,
        weights.campaign
    from orders
    inner join {{ ref('mta_duck', 'mta_credit_weights') }} as weights on orders.journey_id = weights.journey_id
    group by orders.order_date, weights.channel_id, weights.campaign
),

method_credits as (
    select * from daily_credits {{ unpivot_credit(methods) }}
)

select
    method_credits.order_date as date,
    method_credits.method,
    channels.channel,
    method_credits.campaign,
    method_credits.conversions,
    method_credits.revenue
from method_credits
inner join {{ ref('mta_duck', 'mta_channels') }} as channels on method_credits.channel_id = channels.channel_id
where method_credits.conversions > 0 and {{ is_requested_method('method_credits.method', run.settings) }}
order by method_credits.order_date, method_credits.method, channels.channel, method_credits.campaign
{%- else %}
{{ select_no_rows() }}
{%- endif %}

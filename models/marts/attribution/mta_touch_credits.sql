{{ config(materialized='view') }}
{%- set run = get_run_config() %}
{%- set methods = get_split_methods(run) %}

{%- if has_events() %}
with orders as (
    select
        *,
        row_number() over (
            partition by user_id order by occurred_us, conversion_id nulls last, revenue
        ) as conversion_number
    from {{ ref_in_view('mta_credited_orders') }}
),

touch_credits as (
    select
        {%- for method in methods %}
        cast(weights.{{ method }} as double) as {{ method }}_conversions,
        cast(weights.{{ method }} * orders.revenue as double) as {{ method }}_revenue,
        {%- endfor %}
        orders.user_id,
        orders.journey_id,
        orders.conversion_number,
        orders.conversion_id,
        orders.occurred_us as converted_us,
        weights.occurred_us as touched_us,
        weights.touch_number,
        weights.channel_id,
        weights.campaign,
        weights.is_imputed
    from orders
    inner join {{ ref('mta_duck', 'mta_credit_weights') }} as weights on orders.journey_id = weights.journey_id
),

credits as (
    select * from touch_credits {{ unpivot_credit(methods) }}
)

select
    credits.user_id,
    journeys.journey_number,
    credits.conversion_number,
    credits.conversion_id,
    {{ to_local_time('credits.converted_us', run.settings.timezone) }} as converted_at,
    case when credits.touched_us is not null then credits.touch_number end as touch_number,
    {{ to_local_time('credits.touched_us', run.settings.timezone) }} as touched_at,
    credits.method,
    channels.channel,
    credits.campaign,
    credits.is_imputed,
    credits.conversions,
    credits.revenue
from credits
inner join {{ ref_in_view('mta_channels') }} as channels on credits.channel_id = channels.channel_id
left join ({{ select_numbered_journeys() }}) as journeys on credits.journey_id = journeys.journey_id
where credits.conversions > 0 and {{ is_requested_method('credits.method', run.settings) }}
{%- else %}
{{ select_no_rows() }}
{%- endif %}

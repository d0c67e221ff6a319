{{ config(enabled=has_events()) }}
{%- set run = get_run_config() %}
{%- set conversions = run.inputs.conversions %}
{%- set events = ref('mta_duck', 'stg_mta_events') %}
{%- set is_stitched = conversions and has_role(run.inputs.events, 'login_id') %}

with input_orders as (
    {%- if conversions %}
    select
        {{ read_id(conversions, 'user_id') }} as user_id,
        {{ read_micros(conversions, run.settings) }} as occurred_us,
        cast(null as bigint) as sequence_number,
        {{ read_id(conversions, 'conversion_id') }} as conversion_id,
        {{ read_amount(conversions, 'revenue') }} as revenue
    from {{ get_input_relation(conversions) }}
    {%- if run.settings.conversion_events and has_role(conversions, 'event_name') %}
    where {{ is_conversion_event(conversions, run.settings) }}
    {%- endif %}
    {%- else %}
    select user_id, occurred_us, sequence_number, conversion_id, revenue
    from {{ events }}
    where is_conversion
    {%- endif %}
),

identified_orders as (
    select
        user_id,
        occurred_us,
        sequence_number,
        revenue,
        case when not {{ is_one_of('conversion_id', get_placeholder_ids()) }} then conversion_id end as conversion_id
    from {{ stitch_conversions('input_orders', run) if is_stitched else 'input_orders' }}
),

numbered_orders as (
    select
        *,
        row_number() over (
            partition by user_id, conversion_id order by occurred_us asc, sequence_number asc nulls last, revenue desc
        ) as occurrence_number
    from identified_orders
)

select
    {{ generate_row_id() }} as order_id,
    user_id,
    occurred_us,
    sequence_number,
    conversion_id,
    revenue,
    conversion_id is not null and occurrence_number > 1 as is_repeat,
    {{ to_local_date('occurred_us', run.settings) }} as order_date
from numbered_orders

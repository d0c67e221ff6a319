{{ config(materialized='ephemeral') }}
{%- set lifetimes_us = [] %}
{%- for number in get_lifetime_numbers() %}{% do lifetimes_us.append(get_batch_value('lifetime_us_' ~ number)) %}{% endfor %}

with steps as (
    select
        click_id as step_id,
        clicked_us as occurred_us,
        dwell_us
    from {{ ref('mta_duck', 'mta_cookie_batch_clicks') }}
),

cookies as (
    {{ select_cookies('steps', lifetimes_us) }}
)

-- Several intensities often yield the same range of clicks, whose features are then computed once.
select
    first_step_id as first_click_id,
    last_step_id as last_click_id,
    min(set_us) as started_us,
    cast(bit_or(1 << lifetime_number) as tinyint) as intensity_bits,
    first_step_id * 8 + min(lifetime_number) as span_id
from cookies
group by first_step_id, last_step_id

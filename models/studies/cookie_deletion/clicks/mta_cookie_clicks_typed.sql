{{ config(materialized='ephemeral') }}
{%- set study = get_cookie_study() %}
{%- set clicks = study.inputs.clicks %}
{%- set shift_us = ((study.settings.click_clock_shift_seconds or 0) * 1000000) | round | int %}

with typed_clicks as (
    select
        {{ read_id(clicks, 'session_id') }} as session_id,
        {{ read_micros(clicks, study.settings) }} + {{ shift_us }} as clicked_us,
        {{ read_id(clicks, 'item_id') }} as item,
        coalesce({{ read_id(clicks, 'category') }}, '(none)') as category
    from {{ get_input_relation(clicks) }}
)

select * from typed_clicks
where session_id is not null and item is not null

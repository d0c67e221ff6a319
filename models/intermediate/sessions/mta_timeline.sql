{{ config(
    materialized=get_batched_materialization(),
    enabled=has_events(),
    meta={'batch_query': 'select_timeline_batches', 'buffered_ref': 'mta_activity'},
) }}
{%- set run = get_run_config() %}
{%- set has_sequence = has_role(run.inputs.events, 'sequence') %}
{%- set has_session_ids = has_role(run.inputs.events, 'session_id') %}
{#- Rule 6. Origin ids increase with the channel's name, and an order has none. #}
{%- set ordering = ['occurred_us'] + (['sequence_number nulls last'] if has_sequence else [])
    + ['origin_id nulls last'] + (['session_id nulls last'] if has_session_ids else []) %}
{%- set source_session = {'source_session_id': "case when not is_order then coalesce(session_id, '') end"} %}
-- depends_on: {{ ref('mta_duck', 'stg_mta_users') }}

with activity as (
    select * from {{ ref('mta_duck', 'mta_activity') }} where {{ is_in_batch('user_key') }}
),

steps as (
    select
        *,
        {{ get_batch_value('step_offset', 0) }} + {{ generate_row_id() }} as step_id,
        order_id is not null as is_order,
        click_code is not null as is_click
    from {{ sort_by_user('activity', ordering) }}
),

compared_steps as (
    select
        *,
        occurred_us = {{ get_previous_value('occurred_us') }}
        {%- if has_sequence %}
        and sequence_number is not distinct from {{ get_previous_value('sequence_number') }}
        {%- endif %} as is_simultaneous,
        {{ is_after_inactivity(run.settings) }} as is_reset
    from {{ forward_fill_columns(
        'steps',
        last_event_us='case when not is_order then occurred_us end',
        **(source_session if has_session_ids else {})
    ) }}
),

-- Where two consecutive events both have a session id, a change of that id replaces the timeout.
timeouts as (
    select
        *,
        is_reset or not is_order and case
            when {{ run.settings.session_gap_minutes }} = 0 then true
            {%- if has_session_ids %}
            when source_session_id <> '' and {{ get_previous_value('source_session_id') }} <> ''
                then source_session_id <> {{ get_previous_value('source_session_id') }}
            {%- endif %}
            else coalesce(
                occurred_us - {{ get_previous_value('last_event_us') }} > {{ get_session_gap_micros(run.settings) }}, true
            )
        end as is_after_timeout
    from compared_steps
),

-- Rule 2: a click is a touch if no session is open, or if it comes from another known channel.
touches as (
    select
        *,
        is_click and (
            is_after_timeout
            or not {{ get_previous_value('is_in_session') }}
            or (is_known and click_code <> {{ get_previous_value('session_channel_id') }})
        ) as is_touch
    from {{ forward_fill_columns(
        'timeouts',
        is_in_session='case when is_click then true when is_after_timeout then false end',
        session_channel_id='case when is_known then click_code when is_after_timeout then 0 end',
    ) }}
)

select
    step_id,
    user_key,
    occurred_us,
    order_id,
    case when is_in_session then origin_id end as origin_id,
    case when is_touch then click_code end as touch_code,
    is_touch and is_simultaneous and not is_reset as is_tied
from touches

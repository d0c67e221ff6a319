{{ config(materialized='mta_batched_table', meta={'batch_query': 'select_lifetime_batches'}) }}
{%- set settings = get_cookie_study().settings %}
-- depends_on: {{ ref('mta_duck', 'mta_cookie_lifetimes') }}

with cookies as (
    {{ select_cookies(ref('mta_duck', 'mta_cookie_visits'), [get_batch_value('lifetime_us')]) }}
),

steps as (
    select
        first_step_id,
        unnest(generate_series(first_step_id, last_step_id)) as step_id
    from cookies
)

select
    cast({{ get_batch_value('lifetime_days') }} as double) as lifetime_days,
    visits.user_id,
    visits.occurred_us,
    case
        when {{ draw_uniform('hash(user_id)', settings.seed) }} < {{ settings.deleting_share }}
            then steps.first_step_id
        else 0
    end as cookie_id
from {{ ref('mta_duck', 'mta_cookie_visits') }} as visits
inner join steps on visits.step_id = steps.step_id

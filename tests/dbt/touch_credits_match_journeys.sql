{% call skip_unless_run_is_complete() %}
-- A journey's touches share exactly its conversions. All methods join touches to journeys alike, so one will do.
with credits as (
    select * from {{ ref('mta_duck', 'mta_touch_credits') }} where journey_number is not null
),

differences as (
    select user_id, journey_number, conversions from credits where method = (select min(method) from credits)
    union all
    select user_id, journey_number, -conversions from {{ ref('mta_duck', 'mta_journeys') }} where exists (select 1 from credits)
)

select
    user_id,
    journey_number,
    sum(conversions) as excess_conversions
from differences
group by user_id, journey_number
having abs(sum(conversions)) > 1e-9 * sum(abs(conversions))
{% endcall %}

-- A conversion is a visit too, so it sets a cookie if none is valid.
with visits as (
    select * from {{ select_input_visits('events') }}
    union distinct
    select * from {{ select_input_visits('conversions') }}
),

-- The hash is faster to sort than the id, which only breaks its ties.
sorted_visits as (
    select * from visits
    where user_id is not null
    order by hash(user_id), user_id, occurred_us
)

select
    *,
    row_number() over () as step_id,
    case when lead(user_id) over () = user_id then lead(occurred_us) over () - occurred_us end as dwell_us
from sorted_visits

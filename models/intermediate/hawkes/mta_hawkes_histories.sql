{{ config(materialized='view', enabled=has_hawkes()) }}
{%- set limits = get_run_config().hawkes_limits %}

with visits as (
    select
        user_number,
        visit_number,
        visit_day,
        greatest(touch_code, -1) as channel_id,
        sum(cast(is_converting as int)) over (partition by user_number order by visit_number rows unbounded preceding)
        - cast(is_converting as int) as prior_order_count
    from {{ ref_in_view('mta_hawkes_visits') }}
    where user_number is not null
),

-- The last bin holds the touches that are older than every window, or that precede the user's latest order.
pairs as (
    select
        children.user_number,
        children.visit_number,
        parents.channel_id,
        case
            when parents.prior_order_count < children.prior_order_count then {{ limits.window_days | length }}
            {%- for days in limits.window_days %}
            when children.visit_day - parents.visit_day <= {{ format_double(days) }} then {{ loop.index0 }}
            {%- endfor %}
            else {{ limits.window_days | length }}
        end as age_bin
    from visits as children
    inner join visits as parents
        on
            children.user_number = parents.user_number
            and children.visit_number - parents.visit_number between 1 and {{ limits.history_length }}
)

select user_number, visit_number, channel_id, age_bin, count(*) as touch_count
from pairs
group by user_number, visit_number, channel_id, age_bin

{{ config(enabled=has_hawkes()) }}
{%- set run = get_run_config() %}
{%- set timeline, limits = ref('mta_duck', 'mta_timeline'), run.hawkes_limits %}

with users as (
    select
        user_key,
        max(case when order_id is not null then step_id end) as last_order_step_id,
        count(order_id) > 0 as has_order,
        least(count(touch_code), {{ limits.user_visits }}) as visit_count
    from {{ timeline }}
    group by user_key
    having count(touch_code) > 0
),

-- A stratum's budget bounds the sum of its visits and their history lengths, and so the time of the fit.
strata as (
    select
        has_order,
        least(
            1e0,
            {{ limits.stratum_budget }} / cast(sum(visit_count * least(visit_count + 1, {{ 2 * limits.history_length + 2 }})) / 2 as double)
        ) as sampling_rate
    from users
    group by has_order
),

-- user_key differs between runs, so the id decides the sample and its order.
sampled_users as (
    select
        users.user_key,
        1 / strata.sampling_rate as sampling_weight,
        cast(row_number() over (order by user_ids.user_id) as int) as user_number
    from users
    inner join strata on users.has_order = strata.has_order
    inner join {{ ref('mta_duck', 'stg_mta_users') }} as user_ids on users.user_key = user_ids.user_key
    where {{ is_sampled('user_ids.user_id', 'strata.sampling_rate', run.settings.seed) }}
),

selected_users as (
    select users.user_key, users.last_order_step_id, sampled_users.user_number, sampled_users.sampling_weight
    from users
    left join sampled_users on users.user_key = sampled_users.user_key
    where users.has_order or sampled_users.user_key is not null
),

-- An order outside the date window earns no credit, but the fit still sees it.
steps as (
    select
        selected_users.*,
        timeline.step_id,
        timeline.occurred_us,
        timeline.touch_code,
        cast(count(timeline.touch_code) over (
            partition by timeline.user_key order by timeline.step_id rows unbounded preceding
        ) as int) as visit_number,
        lead(case when timeline.order_id is not null then timeline.occurred_us end) over (
            partition by timeline.user_key order by timeline.step_id
        ) as next_order_us
    from {{ timeline }} as timeline
    inner join selected_users on timeline.user_key = selected_users.user_key
    where
        (timeline.touch_code is not null or timeline.order_id is not null)
        and (selected_users.user_number is not null or timeline.step_id <= selected_users.last_order_step_id)
),

journeys as (
    select
        journeys.journey_id,
        journeys.last_touch_step_id,
        cast({{ get_array_length('journeys.touch_codes') }} as int) as path_length,
        journeys.conversions,
        journeys.revenue
    from {{ ref('mta_duck', 'mta_journey_paths') }} as journeys
    inner join selected_users on journeys.user_key = selected_users.user_key
)

select
    steps.user_key,
    steps.visit_number,
    case when steps.visit_number <= {{ limits.user_visits }} then steps.user_number end as user_number,
    steps.sampling_weight,
    (steps.occurred_us - period.first_us) / 8.64e10 as visit_day,
    steps.touch_code,
    coalesce(steps.next_order_us - steps.occurred_us <= {{ get_lookback_micros(run.settings) }}, false) as is_converting,
    coalesce(steps.step_id < steps.last_order_step_id, false) as precedes_order,
    coalesce(journeys.journey_id, 0) as journey_id,
    coalesce(journeys.path_length, 0) as path_length,
    coalesce(journeys.conversions, 0) as conversions,
    coalesce(journeys.revenue, 0) as revenue
from steps
cross join {{ ref('mta_duck', 'mta_period') }} as period
left join journeys on steps.step_id = journeys.last_touch_step_id
where steps.touch_code is not null

{{ config(materialized=get_batched_materialization(), enabled=has_events(), meta={'batch_query': 'select_journey_batches'}) }}
{%- set run = get_run_config() %}
{%- set has_covariates = run.settings.covariates | length > 0 %}
{%- set lookback_us = get_lookback_micros(run.settings) %}
{%- set steps, orders = ref('mta_duck', 'mta_journey_steps'), ref('mta_duck', 'stg_mta_orders') %}
{%- set origins, users = ref('mta_duck', 'mta_origins'), ref('mta_duck', 'stg_mta_users') %}
{%- set touch_columns = ['step_id', 'occurred_us', 'touch_code'] + (['covariate_id'] if has_covariates else []) %}
-- depends_on: {{ ref('mta_duck', 'mta_timeline') }}

with collected_journeys as (
    select
        journey_id,
        min(user_key) as user_key,
        {{ collect_sorted(touch_columns, 'touch_code is not null') }} as touches,
        {{ collect_values(to_gap_bin('gap_us', run.settings), 'gap_us is not null') }} as gap_bins,
        max(case when touch_code is not null then step_id end) as last_touch_step_id,
        count(order_id) > 0 as has_order,
        min(occurred_us) as started_us,
        coalesce(min(case when order_id is not null then occurred_us end), max(occurred_us)) as ended_us
    from {{ steps }}
    {%- if has_covariates %}
    left join (select origin_id, covariate_id from {{ origins }}) using (origin_id)
    {%- endif %}
    where journey_id is not null
    group by journey_id
),

-- Rule 4: touches older than the lookback expire. So do those beyond the maximum path length.
expiring_journeys as (
    select
        *,
        {{ extract_field('touches', 'touch_code') }} as touch_codes,
        {%- if has_covariates %}
        {{ extract_field('touches', 'covariate_id') }} as covariate_ids,
        {%- endif %}
        cast(greatest(
            case
                when ended_us - started_us <= {{ lookback_us }} then 0
                else {{ get_array_length(filter_array('touches', 'touch', 'ended_us - touch.occurred_us > ' ~ lookback_us)) }}
            end,
            {{ get_array_length('touches') }} - {{ run.max_path_length }}
        ) as int) as expired_touches
    from collected_journeys
),

counted_orders as (
    select
        orders.order_id,
        orders.occurred_us,
        orders.revenue,
        steps.user_key,
        case when steps.is_within_lookback then steps.journey_id end as touched_journey_id
    from {{ steps }} as steps
    inner join {{ orders }} as orders on steps.order_id = orders.order_id
    where {{ is_in_date_window('orders.order_date', run.settings) }}
    union all
    select order_id, occurred_us, revenue, null, null
    from {{ orders }}
    where user_id is null and not is_repeat and {{ is_in_date_window('order_date', run.settings) }} and {{ is_in_batch(0) }}
),

order_totals as (
    select
        coalesce(touched_journey_id, -min(order_id)) as journey_id,
        user_key,
        min(occurred_us) as first_order_us,
        {{ collect_values('order_id') }} as order_ids,
        count(*) as conversions,
        sum(revenue) as revenue
    from counted_orders
    group by touched_journey_id, user_key, case when user_key is null then order_id end
),

journeys as (
    select
        coalesce(touched.journey_id, order_totals.journey_id) as journey_id,
        coalesce(touched.user_key, order_totals.user_key) as user_key,
        touched.last_touch_step_id,
        touched.started_us,
        coalesce(touched.ended_us, order_totals.first_order_us) as ended_us,
        coalesce(touched.expired_touches, 0) as expired_touches,
        {%- for column in ['touch_codes'] + (['covariate_ids'] if has_covariates else []) %}
        coalesce({{ slice_array('touched.' ~ column, 'touched.expired_touches + 1') }}, {{ build_empty_array() }})
            as {{ column }},
        {%- endfor %}
        touched.gap_bins,
        coalesce(touched.has_order, true) as has_order,
        order_totals.order_ids,
        coalesce(order_totals.conversions, 0) as conversions,
        coalesce(order_totals.revenue, 0) as revenue
    from expiring_journeys as touched
    full join order_totals on touched.journey_id = order_totals.journey_id
)

select
    journeys.journey_id,
    journeys.user_key,
    journeys.last_touch_step_id,
    journeys.ended_us,
    journeys.expired_touches,
    journeys.touch_codes,
    {{ 'journeys.covariate_ids,' if has_covariates }}
    {%- if run.settings.confounders %}
    -- An anonymous order has the stratum of a user whose confounders are blank.
    coalesce(strata.stratum, users.stratum, {{ build_json_array(["''"] * run.settings.confounders | length) }}) as stratum,
    {%- else %}
    cast(null as string) as stratum,
    {%- endif %}
    journeys.gap_bins,
    journeys.has_order,
    journeys.order_ids,
    journeys.conversions,
    journeys.revenue,
    journeys.conversions > 0
    or (not journeys.has_order and {{ is_in_date_window(to_local_date('journeys.ended_us', run.settings), run.settings) }})
        as is_counted
from journeys
{%- if run.settings.confounders %}
left join {{ users }} as users on journeys.user_key = users.user_key and {{ is_in_batch('users.user_key') }}
-- Orders without a touch keep the user's first stratum, as the unexposed users that they are compared with do.
left join ({{ select_user_strata(users, is_in_batch('user_key')) }}) as strata
    on journeys.user_key = strata.user_key and journeys.started_us >= strata.start_us and journeys.started_us < strata.end_us
{%- endif %}

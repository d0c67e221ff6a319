{{ config(enabled=has_events()) }}
{%- set settings = get_run_config().settings %}

with journeys as (
    select
        journeys.journey_id,
        journeys.last_touch_step_id,
        journeys.expired_touches,
        journeys.conversions,
        journeys.revenue,
        paths.path_id,
        paths.draw_partition
    from {{ ref('mta_duck', 'mta_journey_paths') }} as journeys
    inner join {{ ref('mta_duck', 'mta_recorded_paths') }} as paths
        on {{ match_columns('journeys', 'paths', get_path_columns(settings)) }}
    where journeys.conversions > 0 and paths.converting_count > 0
),

journey_steps as (
    select *, {{ unnest_array(generate_range('journey_id', 'last_touch_step_id')) }} as step_id
    from journeys
    where journey_id > 0
),

touches as (
    select
        journey_steps.*,
        timeline.occurred_us,
        timeline.origin_id,
        timeline.touch_code,
        timeline.is_tied,
        row_number() over (partition by journey_steps.journey_id order by timeline.step_id)
        - journey_steps.expired_touches as touch_number
    from journey_steps
    inner join {{ ref('mta_duck', 'mta_timeline') }} as timeline on journey_steps.step_id = timeline.step_id
    where timeline.touch_code is not null
)

select
    journey_id,
    path_id,
    draw_partition,
    conversions,
    revenue,
    occurred_us,
    origin_id,
    cast(touch_number as int) as touch_number,
    abs(touch_code) as channel_id,
    is_tied and touch_number > 1 as is_tied
from touches
where touch_number > 0

union all

select journey_id, path_id, draw_partition, conversions, revenue, null, null, 1, {{ get_unattributed_id() }}, false
from journeys
where journey_id < 0

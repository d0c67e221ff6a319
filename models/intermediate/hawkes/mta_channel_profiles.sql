{{ config(enabled=has_hawkes() or has_consensus()) }}

{%- if has_events() %}
-- A journey's id is on its last touch.
with visits as (
    select
        visits.*,
        (period.last_us - period.first_us) / 8.64e10 - visits.visit_day as age_days,
        count_if(visits.journey_id > 0) over (
            partition by visits.user_number order by visits.visit_number rows unbounded preceding
        ) - cast(visits.journey_id > 0 as int) as journey_number
    from {{ ref('mta_duck', 'mta_hawkes_visits') }} as visits
    cross join {{ ref('mta_duck', 'mta_period') }} as period
    where visits.user_number is not null
),

touches as (
    select
        touch_code,
        age_days,
        1 as sampled_count,
        sampling_weight as touch_count,
        lag(touch_code) over journey as previous_code,
        visit_day - lag(visit_day) over journey <= 3 as is_recent,
        sampling_weight * max(cast(is_converting as int)) over (partition by user_number, journey_number)
            as converting_count,
        sampling_weight / count(*) over (partition by user_number, touch_code) as user_count
    from visits
    window journey as (partition by user_number, journey_number order by visit_number)
),
{%- else %}
with touches as (
    select
        {{ unnest_pairs('touch_codes', 'cast(null as int)', 0, ['previous_code', 'touch_code']) }},
        0 as age_days,
        converting_count + non_converting_count as sampled_count,
        converting_count + non_converting_count as touch_count,
        true as is_recent,
        converting_count,
        0 as user_count
    from {{ ref('mta_duck', 'mta_recorded_paths') }}
),
{%- endif %}

profiles as (
    select
        touch_code as channel_id,
        sum(sampled_count) as sampled_touch_count,
        sum(touch_count) as touch_count,
        sum(case when is_recent and previous_code <> touch_code then touch_count end) as following_count,
        sum(case when previous_code is null or not is_recent then touch_count end) as isolated_count,
        sum(case when previous_code is null then touch_count end) as first_count,
        sum(converting_count) as converting_count,
        sum(touch_count * age_days) / nullif(sum(touch_count), 0) as mean_age_days,
        sum(user_count) as user_count
    from touches
    where touch_code > 0
    group by touch_code
),

spend as (
    select channel_id, sum(spend) as spend from {{ ref('mta_duck', 'mta_channel_spend') }} where is_counted group by channel_id
)

select
    {%- for column in [
        'sampled_touch_count', 'touch_count', 'following_count', 'isolated_count', 'first_count', 'converting_count',
        'mean_age_days', 'user_count',
    ] %}
    cast(coalesce(profiles.{{ column }}, 0) as double) as {{ column }},
    {%- endfor %}
    channels.channel_id,
    channels.channel,
    channels.channel_type,
    coalesce(spend.spend, 0) as spend,
    {{ '(period.last_us - period.first_us) / 8.64e10' if has_events() else '0e0' }} as end_day
from {{ ref('mta_duck', 'mta_channels') }} as channels
{%- if has_events() %}
cross join {{ ref('mta_duck', 'mta_period') }} as period
{%- endif %}
left join profiles on channels.channel_id = profiles.channel_id
left join spend on channels.channel_id = spend.channel_id

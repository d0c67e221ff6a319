-- Which two channels occur in the same journeys, and how often do those journeys convert?
with journey_channels as (
    select distinct
        user_id,
        journey_number,
        sessions.channel,
        journeys.is_converting
    from mta_sessions as sessions
    inner join mta_journeys as journeys using (user_id, journey_number)
    where sessions.started_at >= journeys.started_at  -- earlier touches have expired
)

select
    left_side.channel,
    right_side.channel as other_channel,
    count(*) as journeys,
    count(*) filter (where left_side.is_converting) as converting_journeys,
    converting_journeys / journeys as conversion_rate
from journey_channels as left_side
inner join journey_channels as right_side using (user_id, journey_number)
where left_side.channel < right_side.channel
group by left_side.channel, right_side.channel
order by journeys desc, left_side.channel asc, right_side.channel asc

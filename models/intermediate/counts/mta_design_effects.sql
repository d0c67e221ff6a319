{%- set settings = get_run_config().settings %}

{%- if has_events() %}
-- Replicates reweight journeys as if they were independent, but one user's journeys are correlated. Kish's design
-- effect is the variance of linear credit between users over that between journeys.
with journey_users as (
    select distinct journey_id, coalesce(user_key, journey_id) as user_key
    from {{ ref('mta_duck', 'mta_credited_orders') }}
    where {{ 'true' if settings.bootstrap else 'false' }}
),

touches as (
    select
        journey_users.user_key,
        touches.journey_id,
        touches.channel_id,
        touches.conversions / count(*) over (partition by touches.journey_id) as credit
    from {{ ref('mta_duck', 'mta_converting_touches') }} as touches
    inner join journey_users on touches.journey_id = journey_users.journey_id
),

unit_credits as (
    select 'user' as unit, user_key as unit_id, channel_id, sum(credit) as credit from touches group by 2, 3
    union all
    select 'journey' as unit, journey_id, channel_id, sum(credit) from touches group by 2, 3
),

unit_totals as (
    select *, sum(credit) over (partition by unit, unit_id) as unit_total
    from unit_credits
),

moments as (
    select
        unit,
        channel_id,
        sum(credit * credit) as squares,
        sum(credit * unit_total) as products,
        sum(credit) / sum(sum(credit)) over (partition by unit) as share,
        sum(sum(credit * unit_total)) over (partition by unit) as total_squares
    from unit_totals
    group by unit, channel_id
),

variances as (
    select
        unit,
        channel_id,
        squares as amount_variance,
        squares - 2 * share * products + share * share * total_squares as share_variance
    from moments
)

select
    users.channel_id,
    greatest(users.amount_variance / journeys.amount_variance, 1) as amount_effect,
    greatest(users.share_variance / greatest(journeys.share_variance, 1e-6), 1) as share_effect
from variances as users
inner join variances as journeys on users.channel_id = journeys.channel_id
where users.unit = 'user' and journeys.unit = 'journey'
{%- else %}
-- A path table does not say which journeys share a user.
select channel_id, 1e0 as amount_effect, 1e0 as share_effect
from {{ ref('mta_duck', 'mta_channels') }}
{%- endif %}

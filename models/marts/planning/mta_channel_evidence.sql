{%- if has_consensus() %}
-- Where channels barely predict conversion, every model mostly measures reach, so their agreement is no evidence.
with weak_signals as (
    select count(*) > 0 as has_weak_signal
    from {{ ref('mta_duck', 'mta_fit_records') }}
    where record = 'diagnostic' and name = 'weak_signal'
),

assessments as (
    select assessed.*, has_weak_signal and is_judgeable and evidence <> 'experiment' as is_withdrawn
    from {{ ref('mta_duck', get_consensus_model()) }} as assessed
    cross join weak_signals
)

select
    'conversion' as conversion_type,
    channels.channel,
    case when evidence.is_withdrawn then 'too_little_data' else evidence.evidence end as evidence,
    case when not evidence.is_withdrawn then evidence.verdict end as verdict,
    evidence.test_priority,
    evidence.spend_at_risk,
    case when evidence.is_withdrawn then 'channels barely predict conversion' else evidence.reason end as reason,
    evidence.is_judgeable and not evidence.is_withdrawn as is_judgeable,
    evidence.holdout_share,
    evidence.holdout_days,
    evidence.holdout_users
from assessments as evidence
inner join {{ ref('mta_duck', 'mta_channels') }} as channels on evidence.channel_id = channels.channel_id
where
    evidence.record = 'evidence' and channels.channel_type in ('known', 'direct')
    and {{ is_requested_method('evidence.method', get_run_config().settings) }}
order by evidence.test_priority nulls last, channels.channel
{%- else %}
{{ select_no_rows() }}
{%- endif %}

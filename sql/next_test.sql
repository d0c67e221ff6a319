-- Which lift tests should run first, and what holdout does each need?
select
    test_priority,
    channel,
    reason,
    spend_at_risk,
    holdout_share,  -- of the users whom the channel reaches; null for a path table
    holdout_users,
    holdout_days
from mta_channel_evidence
where test_priority is not null
order by test_priority
limit 5

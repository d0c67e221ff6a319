-- Which channels return more revenue than they cost, over the whole range of consensus?
select
    channel,
    returns.spend,
    returns.roas,
    returns.roas_low as lowest_roas,  -- the range holds the disagreement between models, and sampling noise
    returns.roas_high as highest_roas,
    case
        when evidence.is_judgeable is not true then 'not judged'
        when lowest_roas >= 1 then 'yes'
        when highest_roas < 1 then 'no'
        else 'cannot tell'
    end as pays,
    coalesce(evidence.reason, 'no touches') as reason
from mta_channel_returns as returns
left join mta_channel_evidence as evidence using (channel)
where returns.method = 'consensus' and returns.spend > 0
order by evidence.is_judgeable is true desc, lowest_roas desc, channel asc

-- Which channels does last touch over- or under-rate, where the models agree or a lift test shows it?
select
    channel,
    gaps.last_touch_share,
    gaps.share,
    case
        when not evidence.is_judgeable then 'not judged'
        else coalesce(replace(evidence.verdict, '_', '-'), 'cannot tell')
    end as verdict,
    evidence.reason
from mta_last_touch_gaps as gaps
inner join mta_channel_evidence as evidence using (channel)
where gaps.method = 'consensus'
order by gaps.gap desc, channel asc

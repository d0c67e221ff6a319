select
    term as channel,
    {{ pivot_statistics(['score', 'score_unseen_as_zero']) }}
from {{ ref('mta_duck', 'mta_fit_records') }}
where record = 'statistic' and method = 'probabilistic'
group by term
order by term

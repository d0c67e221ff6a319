select
    method,
    term,
    {{ pivot_statistics(['coefficient']) }},
    max(case when name = 'coefficient' then std_error end) as std_error,
    {{ pivot_statistics(['marginal_effect']) }}
from {{ ref('mta_duck', 'mta_fit_records') }}
where record = 'statistic' and method in ('logistic', 'bagged_logistic')
group by method, term
order by method, term

select
    method as direct_variant,
    name as statistic,
    term,
    value
from {{ ref('mta_duck', 'mta_fit_records') }}
where record = 'statistic' and method in ('mice', 'imputed')
order by method, name, term

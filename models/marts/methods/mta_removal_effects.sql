select
    term as channel,
    {{ pivot_statistics(['removal_effect', 'revenue_removal_effect']) }}
from {{ ref('mta_duck', 'mta_fit_records') }}
where name in ('removal_effect', 'revenue_removal_effect')
group by term
order by term

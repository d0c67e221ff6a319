select
    labels.label as category,
    count(*) as clicks
from {{ ref('mta_duck', 'mta_cookie_clicks') }} as clicks
inner join {{ ref('mta_duck', 'mta_cookie_labels') }} as labels on clicks.category_code = labels.code and labels.kind = 'category'
group by labels.label
order by count(*) desc, labels.label asc

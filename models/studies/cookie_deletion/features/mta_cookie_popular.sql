with pairs as (
    select
        item_code as item,
        category_code as category,
        count(*) as clicks
    from {{ ref('mta_duck', 'mta_cookie_training_clicks') }}
    group by item_code, category_code
),

totals as (
    select
        kind,
        code,
        cast(sum(clicks) as bigint) as clicks
    from pairs unpivot (code for kind in (item, category))
    group by kind, code
)

select
    totals.*,
    labels.label,
    cast(row_number() over (partition by totals.kind order by totals.clicks desc, totals.code asc) as int)
        as popularity_rank
from totals
inner join {{ ref('mta_duck', 'mta_cookie_labels') }} as labels on totals.kind = labels.kind and totals.code = labels.code
qualify popularity_rank <= case totals.kind when 'item' then 50 else 20 end

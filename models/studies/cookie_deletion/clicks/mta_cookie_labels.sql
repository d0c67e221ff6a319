with pairs as (
    select
        item,
        category,
        min(clicked_us) as first_clicked_us
    from {{ ref('mta_duck', 'mta_cookie_clicks_typed') }}
    group by item, category
),

labels as (
    select
        kind,
        label,
        min(first_clicked_us) as first_clicked_us
    from pairs unpivot (label for kind in (item, category))
    group by kind, label
)

-- Numbered by first click, so that no code in the training period depends on what is clicked later.
select
    kind,
    label,
    cast(row_number() over (partition by kind order by first_clicked_us, label) as int) as code
from labels

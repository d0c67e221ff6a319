-- depends_on: {{ ref('mta_duck', 'mta_label_validation') }}

with spellings as (
    select
        spelling,
        channel_type,
        sum(click_count) as click_count,
        lower(spelling) as channel_key
    from {{ ref('mta_duck', 'mta_labels') }}
    where channel_type in ('known', 'direct', 'unknown') and click_count > 0
    group by spelling, channel_type
),

ranked_spellings as (
    select
        *,
        row_number() over (partition by channel_key order by click_count desc, spelling asc) as frequency_rank,
        count(*) over (partition by channel_key) as spelling_count
    from spellings
)

select
    cast(row_number() over (order by channel_key) as int) as channel_id,
    spelling as channel,
    channel_key,
    channel_type,
    spelling_count
from ranked_spellings
where frequency_rank = 1
union all
select {{ get_baseline_id() }}, '(baseline)', '(baseline)', 'none', 1
union all
select {{ get_unattributed_id() }}, '(unattributed)', '(unattributed)', 'none', 1

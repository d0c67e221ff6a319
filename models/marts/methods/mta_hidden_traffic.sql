{%- set run = get_run_config() %}

with statistics as (
    select *
    from {{ ref('mta_duck', 'mta_fit_records') }}
    where record = 'statistic' and method = '{{ 'mice' if run.settings.direct_variant == 'mice' else 'imputed' }}'
),

channels as (
    select
        term as channel,
        {{ pivot_statistics(['recorded_touches', 'recovered_touches', 'blocker_hidden_rate']) }}
    from statistics
    where name in ('recorded_touches', 'recovered_touches', 'blocker_hidden_rate')
    group by term
)

select
    channel,
    recorded_touches,
    recovered_touches,
    recovered_touches / (recorded_touches + recovered_touches) as hidden_rate,
    blocker_hidden_rate,
    (select max(value) from statistics where name = 'blocker_share') as blocker_share
from channels
order by channel

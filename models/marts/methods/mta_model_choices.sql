select
    'shapley_estimator' as setting,
    term as candidate,
    {{ pivot_statistics(['held_out_log_loss']) }},
    max(case when name = 'is_chosen' then value end) > 0.5 as is_chosen
from {{ ref('mta_duck', 'mta_fit_records') }}
where
    record = 'statistic' and method = 'shapley' and name in ('held_out_log_loss', 'is_chosen')
    and {{ is_requested_method('method', get_run_config().settings) }}
group by term

union all

select
    'markov_order' as setting,
    cast(markov_order as string) as candidate,
    held_out_log_loss,
    is_chosen
from {{ ref('mta_duck', 'mta_markov_orders') }}
where held_out_log_loss is not null

{%- if has_hawkes() %}
select
    term as channel,
    {{ pivot_statistics(['median_days', 'p90_days', 'visits_per_touch', 'conversions_per_touch']) }}
from {{ ref('mta_duck', 'mta_hawkes_fit') }}
where record = 'effect' and {{ is_requested_method('method', get_run_config().settings) }}
group by term
order by term
{%- else %}
{{ select_no_rows() }}
{%- endif %}

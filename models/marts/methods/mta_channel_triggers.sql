{%- if has_hawkes() %}
select
    term as from_channel,
    target_term as to_channel,
    {{ pivot_statistics(['visits_per_touch', 'conversions_per_touch']) }}
from {{ ref('mta_duck', 'mta_hawkes_fit') }}
where record = 'trigger' and {{ is_requested_method('method', get_run_config().settings) }}
group by term, target_term
order by term, target_term
{%- else %}
{{ select_no_rows() }}
{%- endif %}

{%- if has_consensus() %}
select name as model, prior_value as prior_weight, value as weight
from {{ ref('mta_duck', get_consensus_model()) }}
where record = 'model' and {{ is_requested_method('method', get_run_config().settings) }}
order by name
{%- else %}
{{ select_no_rows() }}
{%- endif %}

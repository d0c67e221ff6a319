{%- set run = get_run_config() %}
{#- This model is built last, so that its row describes tables that exist. #}
{%- for mart in [
    'mta_attribution', 'mta_attribution_campaigns', 'mta_channel_returns', 'mta_cohorts', 'mta_diagnostics',
    'mta_hidden_traffic', 'mta_imputation_statistics', 'mta_journeys', 'mta_last_touch_gaps',
    'mta_logistic_coefficients', 'mta_model_choices', 'mta_paths', 'mta_probabilistic_scores', 'mta_removal_effects',
    'mta_sessions', 'mta_touch_credits', 'mta_transitions', 'mta_channel_evidence', 'mta_channel_triggers',
    'mta_consensus_models', 'mta_effect_durations', 'mta_experiment_results',
] %}{% do ref('mta_duck', mart) %}{% endfor %}
{%- set inputs = {} %}
{%- for name, input in run.inputs.items() %}
    {%- do inputs.update({name: {'label': input.label, 'rows': input.rows, 'columns': input.columns}}) %}
{%- endfor %}

select
    '{{ invocation_id }}' as run_id,
    {{ run.format_version }} as format_version,
    {#- The command builds Spark's models in several invocations, and publishes them only if all succeed. #}
    {{ 'true' if is_prepared() or not execute or not get_unselected_models() else 'false' }} as is_complete,
    cast('{{ run_started_at.strftime('%Y-%m-%d %H:%M:%S') }}' as timestamp) as started_at,
    '{{ 'events' if has_events() else 'paths' }}' as input_kind,
    {{ quote_literal(tojson(inputs)) }} as inputs,
    {{ quote_literal(run.fingerprint or '') }} as input_fingerprint,
    {{ quote_literal(tojson(run.settings)) }} as settings,
    {{ quote_literal(tojson(run.versions)) }} as versions,
    '{{ run.settings.direct_variant }}' as direct_variant,
    markov_orders.markov_order,
    {{- select_credited_dates(run.settings) }},
    totals.journeys,
    totals.conversions,
    totals.revenue
from {{ ref('mta_duck', 'mta_totals') }} as totals
cross join {{ ref('mta_duck', 'mta_markov_orders') }} as markov_orders
{%- if has_events() %}
cross join {{ ref('mta_duck', 'mta_period') }} as period
{%- endif %}
where markov_orders.is_chosen

{%- if has_experiments() %}
select
    tests.experiment,
    credits.method,
    channels.channel,
    tests.start_date,
    tests.end_date,
    tests.unit,
    tests.effect as measured,
    tests.standard_error,
    tests.effect - 1.959964 * tests.standard_error as measured_low,
    tests.effect + 1.959964 * tests.standard_error as measured_high,
    credits.value as credited,
    credits.prior_value as credited_before_tests,
    (credits.value - tests.effect) / tests.standard_error as z_score
from {{ ref('mta_duck', 'mta_lift_tests') }} as tests
inner join {{ ref('mta_duck', 'mta_channels') }} as channels on tests.channel_id = channels.channel_id
inner join {{ ref('mta_duck', get_consensus_model()) }} as credits on tests.experiment = credits.experiment
where {{ is_requested_method('credits.method', get_run_config().settings) }}
order by tests.experiment, credits.method
{%- else %}
{{ select_no_rows() }}
{%- endif %}

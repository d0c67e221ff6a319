{{ config(enabled=has_experiments()) }}
{%- set run = get_run_config() %}
{%- set experiments, settings = run.inputs.experiments, run.settings %}

with experiments as (
    select
        {%- for role in [
            'incremental_conversions', 'incremental_revenue', 'incremental_roas', 'standard_error', 'low', 'high',
            'confidence', 'spend',
        ] %}
        {{ cast_role(experiments, role, 'double') }} as {{ role }},
        {%- endfor %}
        {{ generate_row_id() }} as row_id,
        {{ trim_whitespace(cast_role(experiments, 'channel', 'string')) }} as channel,
        {{ cast_role(experiments, 'start_date', 'date') }} as start_date,
        {{ cast_role(experiments, 'end_date', 'date') }} as end_date,
        nullif({{ normalize_name(cast_role(experiments, 'conversion_type', 'string')) }}, '') as conversion_type
    from {{ get_input_relation(experiments) }}
),

channel_spend as (
    select
        experiments.row_id,
        sum(spend.spend) as channel_spend,
        sum(case when spend.spend_date between experiments.start_date and experiments.end_date then spend.spend end)
            as channel_spend_in_dates,
        count(spend.spend_date) > 0 as has_spend_dates
    from experiments
    inner join {{ ref('mta_duck', 'mta_channel_spend') }} as spend on lower(experiments.channel) = lower(spend.channel)
    where spend.is_counted
    group by experiments.row_id
)

select
    experiments.*,
    channels.channel_id,
    {{ select_credited_dates(settings) }},
    channel_spend.channel_spend,
    channel_spend.channel_spend_in_dates,
    channel_spend.has_spend_dates
from experiments
{%- if has_events() %}
cross join {{ ref('mta_duck', 'mta_period') }} as period
{%- endif %}
left join {{ ref('mta_duck', 'mta_channels') }} as channels
    on lower(experiments.channel) = channels.channel_key and channels.channel_type = 'known'
left join channel_spend on experiments.row_id = channel_spend.row_id

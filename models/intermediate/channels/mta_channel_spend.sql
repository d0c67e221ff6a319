{%- set settings = get_run_config().settings %}

select
    spend.campaign,
    spend.spend_date,
    spend.spend,
    channels.channel_id,
    coalesce(channels.channel, min(spend.channel) over (partition by lower(spend.channel))) as channel,
    {%- if has_events() %}
    coalesce(spend.spend_date between period.first_date and period.last_date, true) and
    {%- endif %}
    coalesce({{ is_in_date_window('spend.spend_date', settings) }}, true)
    and not {{ is_one_of('spend.channel', settings.exclude_channels) }} as is_counted
from {{ ref('mta_duck', 'stg_mta_spend') }} as spend
{%- if has_events() %}
cross join {{ ref('mta_duck', 'mta_period') }} as period
{%- endif %}
left join {{ ref('mta_duck', 'mta_channels') }} as channels on lower(spend.channel) = channels.channel_key

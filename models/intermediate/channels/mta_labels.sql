{%- set run = get_run_config() %}
{%- set origin_columns = get_origin_columns(run) %}
{%- set has_channel_labels = not has_events() or has_role(run.inputs.events, 'channel') %}
{%- set has_user_on_every_row = run.inputs.events and 'user_id' in run.inputs.events.filled_ids %}
{%- set direct_names = run.settings.direct_channels + ([] if has_channel_labels else ['direct']) %}
{%- set optional_columns = ['raw_campaign', 'raw_landing_page', 'covariate_values'] | reject('in', origin_columns) | list %}

with origin_counts as (
    select
        {{ origin_columns | join(', ') }},
        {%- for name in optional_columns %}
        cast(null as string) as {{ name }},
        {%- endfor %}
    {%- if has_events() %}
        count(case when not is_conversion then 1 end) as non_converting_row_count,
        count(case when is_conversion then 1 end) as converting_row_count,
        {{ 0 if has_user_on_every_row else 'count(*) - count(user_id)' }} as anonymous_row_count,
        count(case when revenue <> 0 and not is_conversion then 1 end) as unconverted_revenue_row_count,
        min(occurred_us) as first_us,
        max(occurred_us) as last_us,
        0 as max_path_length
    from {{ ref('mta_duck', 'stg_mta_events') }}
    {%- else %}
        sum(journey_count) as non_converting_row_count,
        0 as converting_row_count,
        0 as anonymous_row_count,
        0 as unconverted_revenue_row_count,
        cast(null as bigint) as first_us,
        cast(null as bigint) as last_us,
        max(path_length) as max_path_length
    from (
        select
            covariate_values,
            conversions + non_converting_count as journey_count,
            {{ get_array_length('labels') }} as path_length,
            {{ unnest_array('labels') }} as raw_channel
        from {{ ref('mta_duck', 'stg_mta_paths') }}
        where conversions + non_converting_count > 0
    )
    {%- endif %}
    group by {{ origin_columns | join(', ') }}
),

named_origins as (
    select *, {{ apply_channel_rules(run.channel_rules) }} as channel
    from ({{ select_described_origins('origin_counts', run) }})
),

classified_origins as (
    select
        *,
        case
            when channel = '(internal)' then 'internal'
            when {{ is_one_of('channel', run.settings.exclude_channels) }} then 'excluded'
            when channel is null or {{ is_one_of('channel', run.settings.unknown_channels + ['', '(unknown)']) }}
                then 'unknown'
            when {{ is_one_of('channel', direct_names) }} then 'direct'
            else 'known'
        end as channel_type,
        has_source and channel_type not in ('unknown', 'internal') as is_click_when_converting
    from named_origins
)

select
    {{ (origin_columns + optional_columns) | join(', ') }},
    channel_type,
    landing_page,
    campaign_name as campaign,
    source,
    medium,
    click_id,
    inference,
    has_host,
    is_click_when_converting,
    first_us,
    last_us,
    max_path_length,
    case when channel_type = 'unknown' then '(unknown)' else {{ trim_whitespace('channel') }} end as spelling,
    cast(non_converting_row_count + converting_row_count as double) as event_count,
    cast(non_converting_row_count + if(is_click_when_converting, converting_row_count, 0) as double) as click_count,
    cast(converting_row_count as bigint) as converting_row_count,
    cast(anonymous_row_count as bigint) as anonymous_row_count,
    cast(unconverted_revenue_row_count as bigint) as unconverted_revenue_row_count
from classified_origins

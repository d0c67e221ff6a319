{# One row per distinct `key_columns` of `origins`, with its source, medium, campaign and default channel.
   Tags take precedence over the referrer, and an ad's click id over a medium that the tracker inferred. #}
{% macro select_traffic_sources(origins, key_columns, run) -%}
{%- set has_channel_role = has_role(run.inputs.events, 'channel') -%}
{%- set has_label = 'raw_channel is not null and not ' ~ is_one_of('raw_channel', run.settings.unknown_channels + ['', '(unknown)']) -%}
{%- set is_generic_label = is_one_of('raw_channel', run.settings.direct_channels + ['referral']) -%}
with distinct_sources as (
    select distinct {{ key_columns | join(', ') }} from {{ origins }}
),

tags as (
    {{ select_tags('distinct_sources', run.settings) }}
),

referrals as (
    {{ classify_referrals('tags', run.settings) }}
),

flagged_sources as (
    select
        *,
        case when internal_referral_type is null then declared_source end as external_source,
        is_ad and ({{ is_untagged('tagged_medium') }} or coalesce(
            declared_category = network_category
            and not ({{ is_display('tagged_medium') }} or {{ is_paid('tagged_medium') }}),
            false
        )) as is_paid_by_click_id,
        not is_ad and internal_referral_type is not null and coalesce(tagged_medium, 'referral') = 'referral'
            as is_internal
    from referrals
),

resolved_sources as (
    select
        *,
        lower(campaign_name) as campaign,
        case
            when is_internal then declared_source
            when is_paid_by_click_id and declared_category is distinct from 'video' then network
            else coalesce(external_source, network)
        end as source,
        case
            when is_paid_by_click_id then network_medium
            when tagged_medium is not null then tagged_medium
            when tagged_source is null and referrer_medium <> 'internal' then referrer_medium
            when declared_category = 'search' then 'organic'
            when declared_source = referrer or declared_source like '%.%' then 'referral'
            when declared_source is null then network_medium
        end as medium,
        case
            when is_paid_by_click_id and declared_category is distinct from 'video' then network_category
            when tagged_source is null and not ({{ is_untagged('tagged_medium') }} or {{ is_paid('tagged_medium') }})
                then null
            when external_source is null or is_ad and {{ is_paid('tagged_medium') }}
                then coalesce(declared_category, network_category)
            else declared_category
        end as source_category
    from flagged_sources
),

grouped_sources as (
    select
        *,
        case
            when is_internal then '(internal)'
            when coalesce(source, medium) is not null then {{ get_default_channel_group() }}
            when is_declared_unknown then '(unknown)'
            when is_declared_direct then 'Direct'
        end as inferred_channel
    from resolved_sources
)

-- A value in the events' channel column is kept, unless it is unknown or a generic label on an internal referral.
select
    {{ key_columns | join(', ') }},
    source,
    medium,
    campaign_name,
    referrer,
    click_id,
    case
        when {{ has_label }} and not (is_internal and {{ is_generic_label }}) then raw_channel
        else coalesce(inferred_channel, '{{ '(unknown)' if has_channel_role else 'Direct' }}')
    end as default_channel,
    ({{ has_label }}) or inferred_channel is not null as has_source,
    case
        when is_internal then internal_referral_type
        when {{ has_label }} then null
        when is_paid_by_click_id then 'click_id'
        {%- if has_channel_role %}
        when inferred_channel <> '(unknown)' then 'filled'
        {%- endif %}
    end as inference
from grouped_sources
{%- endmacro %}

{# GA4's default channel group, from `source`, `medium`, `campaign` (all in lower case) and `source_category`. #}
{% macro get_default_channel_group() -%}
    {%- set is_shop_campaign = matches_pattern('campaign', '(?:^|[^a-df-z])shop|shopping') -%}
    {%- set email = '^e[-_ ]?mail$' -%}
    case
        when campaign like '%cross-network%' then 'Cross-network'
        when {{ is_paid('medium') }} and (source_category = 'shopping' or {{ is_shop_campaign }}) then 'Paid Shopping'
        when {{ is_paid('medium') }} and source_category = 'search' then 'Paid Search'
        when {{ is_paid('medium') }} and source_category = 'social' then 'Paid Social'
        when {{ is_paid('medium') }} and source_category = 'video' then 'Paid Video'
        when {{ is_display('medium') }} then 'Display'
        when {{ is_paid('medium') }} then 'Paid Other'
        when medium = 'ai-assistant' or (source_category = 'assistant' and {{ is_untagged('medium') }}) then 'AI Assistant'
        when source_category = 'shopping' or ({{ is_shop_campaign }} and {{ is_untagged('medium') }}) then 'Organic Shopping'
        when source_category = 'social' or {{ matches_pattern('medium', '^(?:social(?:[-_ ](?:network|media))?|sm)$') }}
            then 'Organic Social'
        when source_category = 'video' or medium like '%video%' then 'Organic Video'
        when source_category = 'search' or medium = 'organic' then 'Organic Search'
        when medium in ('referral', 'app', 'link') then 'Referral'
        when {{ matches_pattern('source', email) }} or {{ matches_pattern('medium', email) }} then 'Email'
        when medium in ('affiliate', 'affiliates') then 'Affiliates'
        when medium = 'audio' then 'Audio'
        when source = 'sms' or medium = 'sms' then 'SMS'
        when source = 'firebase' or {{ matches_pattern('medium', 'push$|mobile|notification') }} then 'Mobile Push Notifications'
        else 'Unassigned'
    end
{%- endmacro %}

{% macro is_paid(medium) -%}
    {{ matches_pattern(medium, 'cp|^paid|^ppc$|^retargeting$') }}
{%- endmacro %}

{% macro is_display(medium) -%}
    {{ medium }} in ('display', 'banner', 'expandable', 'interstitial', 'cpm')
{%- endmacro %}

{# Whether a medium is one that a tracker fills in by itself, rather than a marketer's tag. #}
{% macro is_untagged(medium) -%}
    coalesce({{ medium }} in ('organic', 'referral'), true)
{%- endmacro %}

{# The rows of `relation` with their source, medium, campaign, referrer and click id. A column takes precedence over a
   UTM tag, and placeholders count as empty. #}
{% macro select_tags(relation, settings) -%}
{%- set direct_names = settings.direct_channels + ['direct', '(direct)', '(none)', 'none'] -%}
{%- set placeholders = direct_names + settings.unknown_channels + ['(not set)', 'null', 'undefined'] -%}
{%- set campaign_placeholders = ['(not set)', '(none)', '(direct)', '(organic)', '(referral)'] -%}
select
    *,
    lower({{ coalesce_non_placeholder(['raw_source', 'utm_source'], placeholders) }}) as tagged_source,
    lower({{ coalesce_non_placeholder(['raw_medium', 'utm_medium'], placeholders) }}) as tagged_medium,
    {{ coalesce_non_placeholder(['raw_campaign', 'utm_campaign'], campaign_placeholders) }} as campaign_name,
    lower({{ coalesce_non_placeholder(['referrer_host'], placeholders + ['-']) }}) as referrer,
    {{ is_one_of("coalesce(nullif(trim(raw_source), ''), raw_medium)", settings.unknown_channels) }} as is_declared_unknown,
    {{ is_one_of('raw_source', direct_names) }} or {{ is_one_of('raw_medium', direct_names) }} as is_declared_direct,
    case
        {%- for name in get_click_ids() %}
        when raw_click_id = '{{ name }}' or contains(lower(url_tags), '{{ name }}=') then '{{ name }}'
        {%- endfor %}
    end as click_id
from (
    select
        *
        {%- for name in ['utm_source', 'utm_medium', 'utm_campaign'] %},
        {{ decode_url("regexp_extract(url_tags, '(?i)[?&#;]" ~ name ~ "=([^&]+)', 1)") }} as {{ name }}
        {%- endfor %}
    from {{ relation }}
)
{%- endmacro %}

{# The first of `texts` that is neither empty nor one of `placeholders`, trimmed. #}
{% macro coalesce_non_placeholder(texts, placeholders) -%}
    case
        {%- for text in texts %}
        when {{ text }} is not null and not {{ is_one_of(text, placeholders + ['']) }} then {{ trim_whitespace(text) }}
        {%- endfor %}
    end
{%- endmacro %}

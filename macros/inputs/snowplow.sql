{# Snowplow's atomic events as plain events. mta_duck/inputs/formats defines each field's path. #}
{% macro select_snowplow_events(events, settings) -%}
{#- These repeat the tags and the referrer of a page that was opened earlier. -#}
{%- set repeats_page_tags = "coalesce(export_event_name in ('page_ping', 'transaction_item'), false)" -%}
{%- set revenue = 'coalesce(try_cast(export_base_revenue as double), cast(export_revenue as double))' -%}
select
    export_timestamp as {{ quote_identifier('timestamp') }},
    {%- for name in ['source', 'medium', 'campaign'] %}
    case when not {{ repeats_page_tags }} then export_{{ name }} end as {{ name }},
    {%- endfor %}
    case when not {{ repeats_page_tags }} then coalesce(export_referrer_host, export_referrer) end as referrer,
    case when not {{ repeats_page_tags }} then coalesce(
        export_landing_page,
        nullif(concat(coalesce('//' || export_host, ''), coalesce(export_path, ''), coalesce('?' || export_query, '')), '')
    ) end as landing_page,
    case when export_click_id is not null and not {{ repeats_page_tags }} then
        case coalesce(lower(export_network), 'google')
            when 'google' then 'gclid'
            when 'microsoft' then 'msclkid'
            when 'doubleclick' then 'dclid'
        end
    end as click_id_name,
    case
        when {{ repeats_page_tags }} then 'internal'
        when export_referrer_medium in ('internal', 'social', 'email') then export_referrer_medium
        when export_referrer_medium = 'search' then 'organic'
        when export_referrer_medium = 'chatbot' then 'ai-assistant'
    end as referrer_medium,
    {%- if settings.conversion_events %}
    {{ has_event_name('export_event_name', settings.conversion_events) }}
    or {{ has_event_name('export_action', settings.conversion_events) }} as conversion,
    {%- else %}
    export_event_name = 'transaction' or {{ revenue }} <> 0 as conversion,
    {%- endif %}
    {{ revenue }} as revenue,
    -- Snowplow may deliver an event twice.
    coalesce(export_conversion_id, export_event_id) as conversion_id,
    {{- select_unchanged_fields(events, ['user_id', 'login_id', 'channel']) }}
from (select {{ select_export_fields(events, typed_fields=['timestamp', 'revenue']) }} from {{ get_input_relation(events) }})
{%- endmacro %}

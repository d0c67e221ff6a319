{# GA4's BigQuery export as plain events. mta_duck/inputs/formats defines each field's path. #}
{% macro select_ga4_events(events, settings) -%}
{%- set is_conversion = has_event_name('export_event_name', settings.conversion_events or ['purchase']) -%}
select
    {{ to_local_time('cast(export_timestamp as bigint)', 'UTC') }} as {{ quote_identifier('timestamp') }},
    -- A batch of events shares one timestamp. Older exports do not number them, and give session_start no source:
    -- it must follow the page view that has one, or every visit would open with a direct touch.
    coalesce(
        cast(export_batch as bigint) * 100000 + cast(export_index_in_batch as bigint),
        case when coalesce(export_source, export_medium, export_click_id) is null then 1 else 0 end
    ) as sequence,
    case when export_click_id is not null then 'gclid' when export_dclid is not null then 'dclid' end as click_id_name,
    case
        when lower(export_ignore_referrer) in ('true', '1') and export_referrer is not null then 'internal'
    end as referrer_medium,
    {{ is_conversion }} as conversion,
    case when {{ is_conversion }} then try_cast(export_revenue as double) end as revenue,
    {{- select_unchanged_fields(events, [
        'user_id', 'login_id', 'channel', 'source', 'medium', 'campaign', 'referrer', 'landing_page', 'conversion_id'
    ]) }}
from (select {{ select_export_fields(events, typed_fields=['timestamp']) }} from {{ get_input_relation(events) }})
{%- endmacro %}

{# The distinct origins in `relation`, with the columns that channel rules read. #}
{% macro select_described_origins(relation, run) -%}
{%- set source_columns = get_source_columns(run.inputs.events) | list -%}
{%- set landing_page = "case when trim(raw_landing_page) <> '' then " ~ get_page_path('raw_landing_page') ~ ' end' -%}
{%- if source_columns -%}
{%- set key_columns = ['raw_channel', 'raw_campaign', 'page_host'] + source_columns -%}
with origins as (
    select *, {{ get_page_host('raw_landing_page') }} as page_host from {{ relation }}
),

-- There are far more pages than sources, so each distinct source is interpreted once.
sources as (
    {{ select_traffic_sources('origins', key_columns, run) }}
)

select
    origins.*,
    {{ landing_page }} as landing_page,
    sources.source,
    sources.medium,
    sources.referrer,
    sources.click_id,
    sources.inference,
    sources.default_channel,
    sources.has_source,
    sources.campaign_name,
    lower(sources.campaign_name) as campaign,
    origins.page_host is not null as has_host
from origins
inner join sources on {{ match_columns('origins', 'sources', key_columns) }}
{%- else -%}
select
    *,
    {{ landing_page }} as landing_page,
    {%- for name in ['source', 'medium', 'referrer', 'click_id', 'inference'] %}
    cast(null as string) as {{ name }},
    {%- endfor %}
    raw_channel as default_channel,
    true as has_source,
    nullif({{ trim_whitespace('raw_campaign') }}, '') as campaign_name,
    nullif({{ normalize_name('raw_campaign') }}, '') as campaign,
    false as has_host
from {{ relation }}
{%- endif %}
{%- endmacro %}

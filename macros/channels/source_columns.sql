{# Whether the events describe their source with more than a channel name. #}
{% macro has_source_columns(events) %}
    {% set roles = ['source', 'medium', 'referrer', 'click_id'] %}
    {% if not events %}{{ return(false) }}{% endif %}
    {% set has_raw_roles = 'channel' not in events.columns or roles | select('in', events.columns) | list %}
    {{ return(true if has_raw_roles or events.has_tagged_pages else false) }}
{% endmacro %}

{# SQL by column name for what an event says about its source. These run on every event and are grouped by, so they only
   remove what makes URLs unique, such as the value of a click id. select_traffic_sources() interprets them. #}
{% macro get_source_columns(events) %}
    {% if not has_source_columns(events) %}{{ return({}) }}{% endif %}
    {% set url, referrer = cast_role(events, 'landing_page', 'string'), cast_role(events, 'referrer', 'string') %}
    {% set ids = '(?:' ~ get_click_ids() | join('|') ~ ')=(?:\\b|-)' %}
    {% set pattern = quote_literal('(?i)[?&#;](?:utm_(?:source|medium|campaign)=[^&#]*|' ~ ids ~ ')') %}
    {% set tags = join_strings('regexp_extract_all(' ~ url ~ ', ' ~ pattern ~ ', 0)', '&') %}
    {% set click_id = cast_role(events, 'click_id', 'string') %}
    {% set has_click_id = 'lower(trim(' ~ click_id ~ ")) not in ('', '(not set)', '0', 'false')" %}
    {% set is_relative = referrer ~ " like '/%' and " ~ referrer ~ " not like '//%'" %}
    {{ return(dict(
        url_tags='case when contains(' ~ url ~ ", '=') then " ~ tags ~ ' end',
        raw_source=cast_role(events, 'source', 'string'),
        raw_medium=cast_role(events, 'medium', 'string'),
        raw_click_id='click_id_name' if events.format else 'case when ' ~ has_click_id ~ " then 'gclid' end",
        referrer_host=get_url_host(referrer),
        referrer_medium='referrer_medium' if events.format else 'case when ' ~ is_relative ~ " then 'internal' end",
    )) }}
{% endmacro %}

{# The columns whose values identify an origin. Those that are null on every row are left out of groupings and joins. #}
{% macro get_origin_columns(run) %}
    {% set events = run.inputs.events %}
    {{ return(
        ['raw_channel']
        + (['raw_campaign'] if has_role(events, 'campaign') else [])
        + (['raw_landing_page'] if has_role(events, 'landing_page') else [])
        + (['covariate_values'] if run.settings.covariates else [])
        + get_source_columns(events) | list
    ) }}
{% endmacro %}

{% macro remove_query_string(url) -%}
    case when contains({{ url }}, '?') then left({{ url }}, instr({{ url }}, '?') - 1) else {{ url }} end
{%- endmacro %}

{# A query parameter's value, percent-decoded; unchanged if its escapes are invalid. #}
{% macro decode_url(text) %}{{ return(adapter.dispatch('decode_url', 'mta_duck')(text)) }}{% endmacro %}
{% macro default__decode_url(text) %}coalesce(try(url_decode(replace({{ text }}, '+', ' '))), {{ text }}){% endmacro %}
{% macro spark__decode_url(text) %}coalesce(try_url_decode({{ text }}), {{ text }}){% endmacro %}

{# The path of a URL or a relative page, without host, query or trailing slash. The home page is "/". #}
{% macro get_page_path(url) -%}
    concat('/', trim(both '/' from regexp_extract(
        {{ normalize_name(url) }}, '^(?:(?:[a-z]+:)?//[^/?#]*|[^/?#]+[.][a-z]{2,}(?::[0-9]+)?(?:/|$))?([^?#]*)', 1
    )))
{%- endmacro %}

{# The host of a URL, which may lack its scheme. #}
{% macro get_url_host(url) -%}
    regexp_extract({{ url }}, '^ *(?:(?:[A-Za-z-]+:)?//)?([^/?#: ]*)', 1)
{%- endmacro %}

{# The host of a page, in lower case; null for a relative path or a file name. #}
{% macro get_page_host(page) -%}
    nullif(lower(case
        when {{ matches_pattern(page, '(?i)^ *(?:(?:[a-z]+:)?//|www[.]|[^/]+[.][a-z]{2,}(?::[0-9]+)?/)') }}
            then {{ get_url_host(page) }}
    end), '')
{%- endmacro %}

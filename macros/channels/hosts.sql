{# A regular expression for any of `names`, in which a trailing ".*" is an optional suffix such as .com or .co.uk. #}
{% macro build_domain_pattern(names) %}
    {% set prefixes, exact_names = [], [] %}
    {% for name in names %}
        {% do (prefixes if name.endswith('.*') else exact_names).append(modules.re.escape(name.removesuffix('.*'))) %}
    {% endfor %}
    {% set suffixed = ['(?:' ~ prefixes | join('|') ~ ')(?:(?:[.]com?)?[.][a-z]{2,3})?'] if prefixes else [] %}
    {{ return('(?:' ~ (exact_names + suffixed) | join('|') ~ ')') }}
{% endmacro %}

{# Whether `host` is one of `domains` or a subdomain of one. #}
{% macro is_in_domains(host, domains) -%}
    {{ matches_pattern(host, '(?:^|[.])' ~ build_domain_pattern(domains) ~ '$') if domains else 'false' }}
{%- endmacro %}

{# The domains of a setting, whose `values` may be URLs. #}
{% macro normalize_domains(values) %}
    {% set domains = [] %}
    {% for value in values %}
        {% do domains.append(modules.re.sub('^([a-z]+://)?(www[.]|[*]?[.])?|[/:?].*$', '', value | trim | lower)) %}
    {% endfor %}
    {{ return(domains | select | list) }}
{% endmacro %}

{# shop.example.co.uk gives example.co.uk. #}
{% macro get_registered_domain(host) -%}
    {%- set suffix = '(?:' ~ build_domain_pattern(get_multi_tenant_domains()) ~ '|(?:com?|org|net|gov|edu|ac|ne|or|go)[.][a-z]{2}|[a-z][^.]*)' -%}
    coalesce(nullif(regexp_extract({{ host }}, {{ quote_literal('(?:^|[.])([^.]+[.]' ~ suffix ~ ')$') }}, 1), ''), {{ host }})
{%- endmacro %}

{# search, social, video, shopping or assistant; null for a source that is not well known. #}
{% macro get_source_category(source) -%}
    {%- set prefix = '(?:(?:www[0-9]?|[a-z]{1,2}|mobile|web|search|images|out|old|away|music|player)[.])*' -%}
    case
        {%- for category, names in get_known_sources().items() %}
        when {{ matches_pattern(source, '^' ~ prefix ~ build_domain_pattern(names) ~ '(?:[ _-]?ads?)?$') }} then '{{ category }}'
        {%- endfor %}
    end
{%- endmacro %}

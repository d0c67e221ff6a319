{# The rows of `tags` with declared_source, which is the tagged source or else the referrer. internal_referral_type says
   whether that is the site itself or a payment provider, and network is the source that a click id implies. #}
{% macro classify_referrals(tags, settings) -%}
-- A page on a well-known source's domain, such as its translation service, does not make that domain the site's.
with site_domains as (
    select distinct {{ get_registered_domain('page_host') }} as site_domain
    from (select distinct page_host from {{ tags }})
    where {{ get_source_category(get_registered_domain('page_host')) }} is null
),

declared_sources as (
    select
        *,
        case
            when contains(tagged_source, '://') then {{ get_url_host('tagged_source') }}
            else coalesce(tagged_source, referrer)
        end as declared_source,
        {%- for index, column in [(0, 'network'), (1, 'network_medium')] %}
        case click_id
            {%- for name, implied in get_click_ids().items() %} when '{{ name }}' then '{{ implied[index] }}'{% endfor %}
        end as {{ column }},
        {%- endfor %}
        coalesce(tagged_medium, 'referral') = 'referral' or tagged_source is null as is_referral
    from {{ tags }}
)

select
    declared_sources.*,
    {{ get_source_category('declared_source') }} as declared_category,
    {{ get_source_category('network') }} as network_category,
    coalesce(network_medium in ('cpc', 'display'), false) as is_ad,
    case
        when not is_referral then null
        when {{ is_in_domains('declared_source', get_payment_domains() + normalize_domains(settings.payment_domains)) }}
            then 'payment'
        when site_domains.site_domain is not null
            or declared_source = page_host
            or {{ is_in_domains('declared_source', normalize_domains(settings.own_domains)) }}
            or (referrer_medium = 'internal' and coalesce(declared_source = referrer, tagged_source is null))
            then 'site'
    end as internal_referral_type
from declared_sources
left join site_domains on {{ get_registered_domain('declared_source') }} = site_domains.site_domain
{%- endmacro %}

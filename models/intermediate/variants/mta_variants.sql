{%- set settings = get_run_config().settings %}
{%- set names = (settings.direct_variants + [settings.direct_variant]) | unique | list %}

with requested_variants as (
    select {{ unnest_array(build_array(quote_literals(names))) }} as direct_variant
),

variants as (
    select
        direct_variant,
        case
            when direct_variant = 'dropped' and (has_direct or has_unknown) then direct_variant
            when direct_variant in ('mice', 'imputed') and has_unknown and has_known then direct_variant
            else 'recorded'
        end as computed_variant
    from requested_variants
    cross join {{ ref('mta_duck', 'mta_totals') }}
)

select
    direct_variant,
    computed_variant,
    case when computed_variant in ('mice', 'imputed') then {{ settings.imputations }} else 1 end as draw_count,
    direct_variant = '{{ settings.direct_variant }}' as is_headline
from variants

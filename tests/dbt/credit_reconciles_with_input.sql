{%- set run = get_run_config() %}

{% call skip_unless_run_is_complete() %}
-- Under every method and variant, credit adds up to the input's rows. No journey model is read for those totals.
with input_rows as (
    {%- if has_events() %}
    select 1 as conversions, revenue
    from {{ ref('mta_duck', 'stg_mta_orders') }}
    where not is_repeat and {{ is_in_date_window('order_date', run.settings) }}
    {%- else %}
    select conversions, revenue from {{ ref('mta_duck', 'stg_mta_paths') }} where conversions > 0
    {%- endif %}
),

totals as (
    select
        coalesce(sum(conversions), 0) as conversions,
        coalesce(sum(revenue), 0) as revenue,
        coalesce(sum(abs(revenue)), 0) as absolute_revenue
    from input_rows
),

methods as (
    select {{ unnest_array(build_array(quote_literals(run.settings.methods))) }} as method
),

variants as (
    select {{ unnest_array(build_array(quote_literals(run.settings.direct_variants + [run.settings.direct_variant]))) }} as direct_variant
),

-- Every requested pair starts at 0, so one that is missing fails too.
credit as (
    select direct_variant, method, conversions, revenue from {{ ref('mta_duck', 'mta_attribution_variants') }}
    union all
    select variants.direct_variant, methods.method, 0, 0
    from variants
    cross join methods
    where concat(methods.method, '_skipped') not in (select check_name from {{ ref('mta_duck', 'mta_diagnostics') }})
),

credited as (
    select
        direct_variant,
        method,
        sum(conversions) as conversions,
        sum(revenue) as revenue
    from credit
    group by direct_variant, method
)

select
    credited.*,
    totals.conversions as input_conversions,
    totals.revenue as input_revenue
from credited
cross join totals
where
    abs(credited.conversions - totals.conversions) > 1e-9 * (1 + totals.conversions)
    or abs(credited.revenue - totals.revenue) > 1e-9 * (1 + totals.absolute_revenue)
{% endcall %}

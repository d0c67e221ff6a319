{%- set run = get_run_config() %}
{%- set methods = run.methods.position + run.methods.journey %}

with partition_credits as (
    select
        {%- for method in methods %}
        cast(sum({{ method }}_conversions) as double) as {{ method }}_conversions,
        cast(sum({{ method }}_revenue) as double) as {{ method }}_revenue,
        {%- endfor %}
        draw_partition,
        channel_id
    from {{ ref('mta_duck', 'mta_step_credits') }}
    group by draw_partition, channel_id
),

rule_credits as (
    select * from partition_credits {{ unpivot_credit(methods) }}
),

credits as (
    select partitions.computed_variant, partitions.draw, method, channel_id, conversions, revenue
    from rule_credits
    inner join {{ ref('mta_duck', 'mta_draw_partitions') }} as partitions
        on rule_credits.draw_partition = partitions.draw_partition
    union all
    select computed_variant, draw, method, channel_id, conversions, revenue
    from {{ ref('mta_duck', 'mta_fit_records') }}
    where record = 'credit'
)

select computed_variant, draw, method, channel_id, sum(conversions) as conversions, sum(revenue) as revenue
from credits
group by computed_variant, draw, method, channel_id

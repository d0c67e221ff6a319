{%- set run = get_run_config() %}

with partition_counts as (
    select
        draw_partition,
        channel_set,
        stratum,
        sum(converting_count) as converting_count,
        sum(failure_count) as non_converting_count,
        sum(conversions) as conversions,
        sum(revenue) as revenue
    from {{ ref('mta_duck', 'mta_variant_paths') }}
    where {{ 'true' if run.methods.cohort else 'false' }}
    group by draw_partition, channel_set, stratum
),

cohorts as (
    select *, {{ generate_row_id() }} as cohort_id
    from (select distinct channel_set, stratum from partition_counts)
)

select partition_counts.*, cohorts.cohort_id
from partition_counts
inner join cohorts on {{ match_columns('partition_counts', 'cohorts', ['channel_set', 'stratum']) }}

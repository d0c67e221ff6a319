{% call skip_unless_run_is_complete() %}
-- No variant gains or loses a journey, and neither do the cohorts.
with counts as (
    select direct_variant as source, journeys, conversions from {{ ref('mta_duck', 'mta_paths') }}
    union all
    select 'cohorts', journeys, conversions from {{ ref('mta_duck', 'mta_cohorts') }}
)

select
    counts.source,
    sum(counts.journeys) as journeys,
    sum(counts.conversions) as conversions
from counts
cross join {{ ref('mta_duck', 'mta_run') }} as run
group by counts.source, run.journeys, run.conversions
having
    abs(sum(counts.journeys) - run.journeys) > 1e-9 * (1 + run.journeys)
    or abs(sum(counts.conversions) - run.conversions) > 1e-9 * (1 + run.conversions)
{% endcall %}

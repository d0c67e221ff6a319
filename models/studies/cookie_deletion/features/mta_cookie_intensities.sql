{%- set settings = get_cookie_study().settings %}

with dwell_quartiles as (
    select quantile_cont(dwell_us, [0.75, 0.5, 0.25]) as quartiles
    from {{ ref('mta_duck', 'mta_cookie_training_clicks') }}
    where dwell_us > 0
),

intensities as (
    select
        unnest(['low', 'moderate', 'high']) as intensity,
        {%- if settings.intensity_seconds %}
        unnest({{ settings.intensity_seconds }}) * 1e6 as lifetime_us
        {%- else %}
        unnest(quartiles) as lifetime_us
        {%- endif %}
    from dwell_quartiles
),

selected_intensities as (
    select
        intensity,
        cast(lifetime_us as bigint) as lifetime_us
    from intensities
    where {{ is_one_of('intensity', settings.intensities) }} and intensities.lifetime_us is not null

    union all

    -- A lifetime of 3,000 years splits no session.
    select
        'none' as intensity,
        cast(1e17 as bigint) as lifetime_us
)

select
    *,
    cast(1 << row_number() over (order by intensity) as tinyint) as intensity_bit
from selected_intensities

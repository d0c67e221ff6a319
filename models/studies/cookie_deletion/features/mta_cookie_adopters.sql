{{ config(materialized='view') }}
{%- set settings = get_cookie_study().settings %}
{%- set first_seed = settings.seed %}

with weighted_sessions as (
    select
        sessions.session_key,
        sessions.session_hash,
        sessions.split,
        patterns.pattern,
        seeds.seed,
        case patterns.pattern when 'heavy' then sessions.clicks when 'light' then 1 / sessions.clicks else 1 end
            as weight
    from {{ ref_in_view('mta_cookie_sessions') }} as sessions
    cross join unnest(['light', 'uniform', 'heavy']) as patterns (pattern)
    cross join range({{ first_seed }}, {{ first_seed + settings.seeds }}) as seeds (seed)
)

-- Sessions in the order of an exponential draw over their weight are a weighted sample without replacement, of any
-- size (Efraimidis and Spirakis 2006). Each split is sampled separately, so later periods do not affect earlier ones.
select
    * exclude (session_hash),
    (row_number() over (
        partition by pattern, seed, split order by -ln({{ draw_uniform('session_hash', 'seed') }}) / weight, session_key
    ) - 0.5) / count(*) over (partition by pattern, seed, split) as adopts_above_rate
from weighted_sessions

with fragments as (
    select
        intensity,
        count(*) as fragments,
        count(*) filter (where clicks = 1) as one_click_fragments
    from {{ ref('mta_duck', 'mta_cookie_fragments') }}
    group by intensity
)

select
    fragments.intensity,
    intensities.lifetime_us / 1e6 as lifetime_seconds,
    fragments.fragments / (select count(*) from {{ ref('mta_duck', 'mta_cookie_sessions') }}) as fragments_per_session,
    fragments.one_click_fragments / fragments.fragments as one_click_share
from fragments
inner join {{ ref('mta_duck', 'mta_cookie_intensities') }} as intensities on fragments.intensity = intensities.intensity
where fragments.intensity <> 'none'
order by intensities.lifetime_us desc, fragments.intensity asc

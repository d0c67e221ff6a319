-- Credit is never negative, missing or NaN, and a share lies between the ends of its interval.
select *
from {{ ref('mta_duck', 'mta_attribution_variants') }}
where
    (conversions >= -1e-9 and share between -1e-9 and 1 + 1e-9 and not isnan(revenue)) is not true
    or share not between share_low - 1e-9 and share_high + 1e-9
    or isnan(share_high)

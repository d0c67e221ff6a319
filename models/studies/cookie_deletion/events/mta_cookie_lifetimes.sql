select
    cast(lifetime_days as double) as lifetime_days,
    cast(lifetime_days * 864e8 as bigint) as lifetime_us
from unnest({{ get_cookie_study().settings.cookie_lifetimes_days }}) as lifetimes (lifetime_days)

{%- set run = get_run_config() %}

select method, channel, conversions, revenue, share, share_low, share_high
from {{ ref('mta_duck', 'mta_attribution_variants') }}
where direct_variant = '{{ run.settings.direct_variant }}'
order by method, channel

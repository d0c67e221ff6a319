{%- set run = get_run_config() %}
{%- set origin_columns = get_origin_columns(run) %}
{%- set direct_pages = [] %}
{%- for page in run.settings.direct_landing_pages %}{% do direct_pages.append(get_page_path(quote_literal(page))) %}{% endfor %}

with campaigns as (
    select
        campaign,
        first_value(campaign) over (partition by lower(campaign) order by sum(click_count) desc, campaign asc)
            as campaign_name
    from {{ ref('mta_duck', 'mta_labels') }}
    group by campaign
),

origins as (
    select
        labels.*,
        campaigns.campaign_name,
        channels.channel_id,
        labels.channel_type = 'unknown'
        {%- if direct_pages %}
        or (labels.channel_type = 'direct' and coalesce(labels.landing_page not in ({{ direct_pages | join(', ') }}), false))
        {%- endif %} as is_unknown
    from {{ ref('mta_duck', 'mta_labels') }} as labels
    left join {{ ref('mta_duck', 'mta_channels') }} as channels
        on lower(labels.spelling) = channels.channel_key and labels.channel_type = channels.channel_type
    left join campaigns on labels.campaign = campaigns.campaign
)

select
    {{ (origin_columns + ['covariate_values']) | unique | join(', ') }},
    channel_type,
    channel_id,
    is_unknown,
    campaign_name as campaign,
    landing_page,
    click_count,
    is_click_when_converting,
    case when is_unknown then -channel_id else channel_id end as touch_code,
    cast(dense_rank() over (order by covariate_values) as int) as covariate_id,
    -- Simultaneous events sort by this id, so its order starts with the channel's name.
    cast(row_number() over (
        order by
            channel_id nulls last, is_unknown, campaign_name nulls last, covariate_values, landing_page nulls last,
            raw_channel
    ) as int) as origin_id
from origins

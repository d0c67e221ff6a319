{{ config(materialized='ephemeral') }}
{%- set spend = get_run_config().inputs.spend %}

select
    coalesce(nullif({{ trim_whitespace(cast_role(spend, 'channel', 'string')) }}, ''), '(unknown)') as channel,
    nullif({{ trim_whitespace(cast_role(spend, 'campaign', 'string')) }}, '') as campaign,
    {{ cast_role(spend, 'date', 'date') }} as spend_date,
    {{ read_amount(spend, 'spend') }} as spend
from {{ get_input_relation(spend) }}

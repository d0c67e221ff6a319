{{ config(enabled=has_events()) }}
{%- set run = get_run_config() %}
{%- set users, confounders = run.inputs.users, run.settings.confounders %}
{%- set events, orders = ref('mta_duck', 'stg_mta_events'), ref('mta_duck', 'stg_mta_orders') %}
{%- set columns, listed_values, first_values, later_values = [], [], [], [] %}
{%- for name in confounders %}
    {%- set column = 'confounder_' ~ loop.index %}
    {%- do columns.append(column) %}
    {%- do listed_values.append('listed_users.' ~ column) %}
    {%- do first_values.append('coalesce(listed_users.%s, histories.%s)' | format(column, column)) %}
    {%- do later_values.append('coalesce(histories.%s, listed_users.%s)' | format(column, column)) %}
{%- endfor %}
{#- The users table cannot show what an order changes, so the order itself becomes a confounder. #}
{%- if confounders and confounders | reject('in', run.inputs.events.extras) | list %}
    {%- do later_values.append("'earlier order'") %}
{%- endif %}

with listed_users as (
    select
        {%- for name in confounders %}
        max({{ read_extra_column(users, name, run.settings) }}) as confounder_{{ loop.index }},
        {%- endfor %}
        count(*) as listing_count,
        {{ read_id(users, 'user_id') }} as user_id
    from {{ get_input_relation(users) }}
    group by {{ read_id(users, 'user_id') }}
),
{%- if confounders %}

-- A conversion's row may already show its result, so a simultaneous click has precedence.
observations as (
    select
        {%- for column in columns %}
        coalesce(min(case when not is_conversion then nullif({{ column }}, '') end), min(nullif({{ column }}, '')))
            as {{ column }},
        {%- endfor %}
        user_id,
        occurred_us,
        0 as order_count
    from {{ events }}
    group by user_id, occurred_us
    union all
    select {{ 'null, ' * columns | length }}user_id, min(occurred_us) + 1, 1
    from {{ orders }}
    group by user_id
),

histories as (
    select
        {%- for column in columns %}
        {{ get_last_non_null(column) }} over history as {{ column }},
        {%- endfor %}
        user_id,
        occurred_us as start_us,
        row_number() over (partition by user_id order by occurred_us asc, order_count desc) as observation_number,
        max(order_count) over history > 0 as has_earlier_order
    from observations
    where user_id is not null
    window history as (partition by user_id order by occurred_us asc, order_count desc rows unbounded preceding)
),

-- Dalessandro et al. 2012, section 3.2: the confounders are reset after a conversion.
strata as (
    select
        histories.user_id,
        histories.start_us,
        histories.observation_number,
        {{ build_json_array(first_values) }} as first_stratum,
        case when has_earlier_order then {{ build_json_array(later_values) }} else {{ build_json_array(first_values) }} end
            as stratum
    from histories
    left join listed_users on histories.user_id = listed_users.user_id
),

spans as (
    select *, coalesce(lead(start_us) over (partition by user_id order by observation_number), {{ 2 ** 62 }}) as end_us
    from (
        select *, lag(stratum) over (partition by user_id order by observation_number) as previous_stratum from strata
    )
    where stratum is distinct from previous_stratum
),

user_strata as (
    select
        user_id,
        min(case when observation_number = 1 then first_stratum end) as stratum,
        {{ collect_sorted(['start_us', 'end_us', 'stratum']) }} as stratum_spans
    from spans
    group by user_id
),
{%- endif %}

user_ids as (
    select user_id from {{ events }}
    {%- if run.inputs.conversions %}
    union all
    select user_id from {{ orders }}
    {%- endif %}
    {%- if users %}
    union all
    select user_id from listed_users
    {%- endif %}
)

-- Sorting events by an integer key is several times faster than by a text id.
select
    {{ generate_row_id() }} as user_key,
    users.user_id,
    coalesce(listed_users.listing_count, 0) as listing_count,
    {%- if confounders %}
    user_strata.stratum_spans,
    coalesce(user_strata.stratum, {{ build_json_array(listed_values) }}) as stratum
    {%- else %}
    cast(null as string) as stratum
    {%- endif %}
from (select distinct user_id from user_ids where user_id is not null) as users
left join listed_users on users.user_id = listed_users.user_id
{%- if confounders %}
left join user_strata on users.user_id = user_strata.user_id
{%- endif %}

{# Identity stitching: `user_id` identifies a device, and `login_id` a person. #}

{# A device with more logins than this is public, and its anonymous rows are assigned to no login. #}
{% macro get_max_device_logins() %}{{ return(10) }}{% endmacro %}

{# Sites send these placeholders for a visitor who is not logged in. As an id, one would merge all those visitors. #}
{% macro read_login_id(events) -%}
    {%- set login_id = read_id(events, 'login_id') -%}
    {%- set placeholders = get_placeholder_ids() + ['0', '-1', 'false', 'anonymous', 'guest', 'unknown'] -%}
    case when lower({{ login_id }}) not in ({{ quote_literals(placeholders) | join(', ') }}) then {{ login_id }} end
{%- endmacro %}

{% macro select_login_events(run) -%}
    {%- set events = run.inputs.events -%}
    select
        {{ read_id(events, 'user_id') }} as device_id,
        {{ read_login_id(events) }} as login_id,
        {{ read_micros(events, run.settings) }} as occurred_us
    from {{ get_event_relation(events, run.settings) }}
    where {{ read_login_id(events) }} is not null
{%- endmacro %}

{# The owner of a device's anonymous rows in the interval (after_us, until_us], where null is unbounded.
   On a shared device the owner is the next login, except for the rest of the previous login's session. #}
{% macro select_device_owners(run) -%}
with logins as {{ hint_not_materialized() }} ({{ select_login_events(run) }}),

device_logins as (
    select distinct device_id, login_id from logins
),

devices as (
    select device_id, min(login_id) as login_id, count(*) as login_count
    from device_logins
    where device_id is not null
    group by device_id
),

shared_device_logins as (
    select
        *,
        lead(login_id) over (partition by device_id order by occurred_us, login_id) as next_login_id,
        lead(occurred_us) over (partition by device_id order by occurred_us, login_id) as next_us
    from logins
    where device_id in (select device_id from devices where login_count between 2 and {{ get_max_device_logins() }})
),

login_changes as (
    select
        device_id,
        login_id,
        occurred_us,
        case when next_us is not null then occurred_us + least(
            {{ divide_integers('(next_us - occurred_us)', 2) }}, {{ get_session_gap_micros(run.settings) }}
        ) end as until_us
    from shared_device_logins
    where next_login_id is distinct from login_id
)

select device_id, login_id as owner_id, cast(null as bigint) as after_us, cast(null as bigint) as until_us
from devices
where login_count = 1
union all
select device_id, login_id, lag(until_us) over (partition by device_id order by occurred_us, login_id), until_us
from login_changes
union all
-- A device whose id equals a login id is not that person.
select distinct device_logins.login_id, concat('device ', device_logins.login_id), null, null
from device_logins
left join devices on device_logins.login_id = devices.device_id and devices.login_count <= {{ get_max_device_logins() }}
where devices.device_id is null
{%- endmacro %}

{# The rows of `relation`, which has user_id, login_id and occurred_us, with person_id. #}
{% macro stitch_identities(relation, run) -%}
    (
        select unstitched.*, coalesce(unstitched.login_id, owners.owner_id, unstitched.user_id) as person_id
        from {{ relation }} as unstitched
        left join ({{ select_device_owners(run) }}) as owners
            on case when unstitched.login_id is null then unstitched.user_id end = owners.device_id
            and unstitched.occurred_us > coalesce(owners.after_us, -9000000000000000000)
            and unstitched.occurred_us <= coalesce(owners.until_us, 9000000000000000000)
    )
{%- endmacro %}

{# A conversions input under the same ids as the events. Its user_id can be a login id or a device id. #}
{% macro stitch_conversions(relation, run) -%}
    {%- set with_logins -%}
        (
            select conversions.*, logins.login_id
            from {{ relation }} as conversions
            left join (select distinct login_id from ({{ select_login_events(run) }})) as logins
                on conversions.user_id = logins.login_id
        )
    {%- endset -%}
    (
        select person_id as user_id, occurred_us, sequence_number, conversion_id, revenue
        from {{ stitch_identities(with_logins, run) }}
    )
{%- endmacro %}

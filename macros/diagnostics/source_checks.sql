{# More branches of the union in mta_diagnostics: what was inferred about sources and logins. #}
{% macro union_source_checks(run) -%}
    {%- set labels, events = ref('mta_duck', 'mta_labels'), run.inputs.events -%}
    {%- set has_own_domain = 'true' if run.settings.own_domains else '(select max(has_host) from ' ~ labels ~ ')' -%}
    {%- set checks = [
        ['own_site_referrals', 'info', "inference = 'site' and channel_type = 'internal'", 'source',
         'Rows referred by the site itself start no touch. Its domains are those of its pages, and own_domains.'],
        ['payment_referrals', 'info', "inference = 'payment' and channel_type = 'internal'", 'source',
         'Returns from a payment or sign-in provider start no touch. The setting payment_domains adds providers.'],
        ['paid_by_click_id', 'info', "inference = 'click_id'", 'click_id',
         "Rows with an ad's click id count as paid, though their medium does not say so."],
        ['channels_filled_in', 'info', "inference = 'filled'", 'spelling',
         'Rows with no channel got one from their source, medium, referrer or landing page.'],
        ['unassigned_sources', 'warning', "spelling = 'Unassigned' and coalesce(source, medium) is not null",
         "concat_ws(' / ', source, medium)",
         'Rows whose source and medium fit no channel are Unassigned. Give them one with the setting channel_rules.'],
        ['own_domains_unknown', 'warning', "spelling = 'Referral' and not " ~ has_own_domain, 'source',
         "No page names the site's domain, so links within the site may count as Referral. Set own_domains."],
    ] if has_source_columns(events) else [] -%}
    {%- for name, severity, condition, example, advice in checks %}
    union all
    select
        '{{ name }}', '{{ severity }}', sum(event_count), min(case when frequency_rank = 1 then example end),
        {{ quote_literal(advice) }}
    from (
        select *, row_number() over (order by event_count desc, example asc) as frequency_rank
        from (select {{ example }} as example, sum(event_count) as event_count from {{ labels }} where {{ condition }} group by 1)
    )
    having sum(event_count) > 0
    {%- endfor %}
    {%- if has_role(events, 'login_id') %}
    {%- set limit = get_max_device_logins() %}
    union all
    select check_name, 'info', count(*), null, advice
    from (
        select
            case
                when login_count = 1 then 'stitched_devices'
                when login_count <= {{ limit }} then 'shared_devices'
                else 'public_devices'
            end as check_name,
            case
                when login_count = 1 then 'Devices with one login: all their rows belong to that login.'
                when login_count <= {{ limit }}
                    then 'Devices with several logins: these stay apart, and anonymous rows go to the next to log in.'
                else 'Devices with more than {{ limit }} logins: their anonymous rows join no login.'
            end as advice
        from (
            select count(distinct login_id) as login_count
            from ({{ select_login_events(run) }})
            where device_id is not null
            group by device_id
        )
    )
    group by check_name, advice
    {%- endif %}
{%- endmacro %}

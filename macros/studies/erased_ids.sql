{# The user and the time of each row of an input, in the input's order. #}
{% macro select_input_visits(input_name) -%}
    {%- set study = get_cookie_study() %}
    {%- set input = study.inputs[input_name] -%}
    (
        select
            {{ read_id(input, 'user_id') }} as user_id,
            {{ 'null' if input_name == 'users' else read_micros(input, study.settings) }} as occurred_us
        from {{ get_event_relation(input, study.settings) }}
    )
{%- endmacro %}

{# The unchanged rows of an input, once per lifetime, with the row's cookie id under that lifetime.
   A row of the users input has no timestamp, and is repeated for each of the user's cookies. #}
{% macro select_with_erased_ids(input_name) -%}
    with visits as {{ select_input_visits(input_name) }},

    cookies as (
        {%- if input_name == 'users' %}
        select distinct lifetime_days, user_id, cookie_id from {{ ref_in_view('mta_cookie_ids') }}
        {%- else %}
        select * from {{ ref_in_view('mta_cookie_ids') }}
        {%- endif %}
    )

    select
        lifetimes.lifetime_days as mta_lifetime_days,
        visits.user_id || '#' || coalesce(cookies.cookie_id, 0) as mta_erased_id,
        input_rows.*
    from {{ get_input_relation(get_cookie_study().inputs[input_name]) }} as input_rows
    positional join visits
    cross join {{ ref_in_view('mta_cookie_lifetimes') }} as lifetimes
    left join cookies
        on lifetimes.lifetime_days = cookies.lifetime_days and visits.user_id = cookies.user_id
        {%- if input_name != 'users' %} and visits.occurred_us = cookies.occurred_us{% endif %}
{%- endmacro %}

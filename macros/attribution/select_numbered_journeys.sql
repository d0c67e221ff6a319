{# For a view: the journeys that have a touch, with the user's id and the journey's number among that user's. #}
{% macro select_numbered_journeys() -%}
    select
        journeys.*,
        users.user_id,
        row_number() over (partition by journeys.user_key order by journeys.journey_id) as journey_number
    from {{ ref_in_view('mta_journey_paths') }} as journeys
    inner join {{ ref_in_view('stg_mta_users') }} as users on journeys.user_key = users.user_key
    where journeys.journey_id > 0
{%- endmacro %}

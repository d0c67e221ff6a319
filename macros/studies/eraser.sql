{# The cookie eraser (Lim 2021, 3.3.4). A cookie is set at a step and covers the steps up to and including
   `lifetime_us` later. The next step sets a new cookie.

   `steps` has `step_id`, consecutive over a user's or session's steps in time order; `occurred_us`; and `dwell_us`,
   the time until its next step, null on the last. The result has a row for each cookie under each of
   the SQL expressions `lifetimes_us`: `lifetime_number` from 1, and the cookie's `first_step_id`, `last_step_id` and
   `set_us`. A null lifetime has no cookies. #}
{% macro select_cookies(steps, lifetimes_us) -%}
    {%- set segment_starts = {} -%}
    {%- for lifetime_us in lifetimes_us -%}
        {%- set after_gap_template = 'case when gap_us is null or gap_us > ' ~ lifetime_us ~ ' then %s end' -%}
        {%- do segment_starts.update({
            'segment_id_' ~ loop.index: after_gap_template | format('step_id'),
            'segment_start_us_' ~ loop.index: after_gap_template | format('occurred_us'),
        }) -%}
    {%- endfor -%}
    {%- set sorted_steps -%}
        (
            select *, {{ get_previous_value('dwell_us') }} as gap_us
            from (select step_id, occurred_us, dwell_us from {{ steps }} order by step_id)
        )
    {%- endset -%}
    with recursive

    -- A gap longer than the lifetime expires any cookie, so each segment between such gaps starts with a new cookie.
    segment_columns as materialized (
        select * from {{ forward_fill_columns(sorted_steps, **segment_starts) }}
    ),

    segment_steps as not materialized (
        {%- for lifetime_us in lifetimes_us %}
        select
            step_id,
            occurred_us,
            dwell_us,
            {{ loop.index }} as lifetime_number,
            cast({{ lifetime_us }} as bigint) as lifetime_us,
            segment_id_{{ loop.index }} as segment_id,
            segment_start_us_{{ loop.index }} as segment_start_us,
            occurred_us - segment_start_us > lifetime_us as is_after_first_expiry
        from segment_columns
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    ),

    -- The start of each later cookie of a segment depends on the start of the previous cookie.
    steps_after_first_expiry as (
        select
            lifetime_number,
            lifetime_us,
            min(step_id) - 1 as step_id_offset,
            list_sort(list(occurred_us)) as step_times_us
        from segment_steps
        where is_after_first_expiry
        group by lifetime_number, lifetime_us, segment_id
    ),

    -- Step times t, encoded as 2t, are sorted together with their expiry times e, encoded as 2e + 1.
    merged_times as (
        select *, list_sort(list_concat(
            list_transform(step_times_us, lambda t: 2 * t),
            list_transform(step_times_us, lambda t: 2 * (t + lifetime_us) + 1)
        )) as encoded_times
        from steps_after_first_expiry
    ),

    -- The i-th expiry, at index m, follows m - i steps, so a cookie set at step i is replaced at step m - i + 1.
    expiries as (
        select
            *,
            list_filter(generate_series(1, len(encoded_times)), lambda m: encoded_times[m] % 2 <> 0) as expiry_indexes
        from merged_times
    ),

    -- Pointer doubling, so that n cookies take log n iterations. After iteration k, `start_indexes` holds the starts of
    -- the first 2^k cookies, and `successor_indexes` maps any step index to the start of the cookie 2^k later.
    cookie_chains as (
        select
            lifetime_number,
            step_id_offset,
            step_times_us,
            [cast(1 as bigint)] as start_indexes,
            list_transform(generate_series(1, len(step_times_us)), lambda i: expiry_indexes[i] - i + 1)
                as successor_indexes
        from expiries

        union all

        select
            lifetime_number,
            step_id_offset,
            step_times_us,
            start_indexes || list_filter(
                list_transform(start_indexes, lambda s: successor_indexes[s]), lambda s: s <= len(step_times_us)
            ) as start_indexes,
            list_transform(successor_indexes, lambda j: coalesce(successor_indexes[j], j)) as successor_indexes
        from cookie_chains
        where successor_indexes[1] <= len(step_times_us)
    ),

    later_cookies as (
        select *, unnest(start_indexes) as start_index, unnest(start_indexes[2:]) as next_start_index
        from cookie_chains
        where successor_indexes[1] > len(step_times_us)
    )

    select lifetime_number, segment_id as first_step_id, step_id as last_step_id, segment_start_us as set_us
    from segment_steps
    where not is_after_first_expiry and coalesce(occurred_us + dwell_us - segment_start_us > lifetime_us, true)

    union all

    select
        lifetime_number,
        step_id_offset + start_index as first_step_id,
        step_id_offset + coalesce(next_start_index - 1, len(step_times_us)) as last_step_id,
        step_times_us[start_index] as set_us
    from later_cookies
{%- endmacro %}

# docs/journeys.md states these rules. The lookback here is 86.4 seconds, or 86,400,000 microseconds.
unit_tests:
  - name: journeys_end_at_an_order_or_after_inactivity_and_further_orders_join_within_the_lookback
    model: mta_journey_steps
    config: &in_this_project
      enabled: "{{ (project_name == 'mta_duck' and var('mta_run_config', none) is none) | as_bool }}"
    overrides: &short_lookback
      macros:
        get_run_config:
          max_path_length: 2
          inputs: {}
          settings: {lookback_days: 0.001, timezone: UTC, covariates: [], confounders: []}
    given:
      - input: ref('mta_duck', 'mta_timeline')
        format: csv
        rows: |
          step_id,user_key,occurred_us,touch_code,order_id
          1,1,0,1,
          2,1,86400001,2,
          3,1,86400002,1,
          4,1,86400003,,7
          5,1,86400004,,8
          6,1,86400005,2,
          7,1,160000000,,
          8,1,200000000,,9
          9,2,200000001,,10
    expect:
      format: csv
      rows: |
        step_id,journey_id,is_within_lookback,gap_us
        1,1,true,
        2,2,true,
        3,2,true,1
        4,2,true,1
        5,2,true,
        6,6,true,
        8,6,false,113599995
        9,,false,

  - name: old_and_excess_touches_expire_and_orders_without_a_touch_get_an_empty_path
    model: mta_journey_paths
    config: *in_this_project
    overrides: *short_lookback
    given:
      - {input: "ref('mta_duck', 'mta_timeline')", rows: []}
      - {input: "ref('mta_duck', 'mta_origins')", rows: []}
      - {input: "ref('mta_duck', 'stg_mta_users')", rows: []}
      - input: ref('mta_duck', 'mta_journey_steps')
        format: sql
        rows: |
          select * from (values
              (1, 1, 0, 1, null, 1, true, null),
              (2, 1, 80000000, 2, null, 1, true, 80000000),
              (3, 1, 90000000, null, 7, 1, true, 10000000),
              (4, 1, 90000001, null, 8, 1, true, null),
              (5, 2, 0, 1, null, 5, true, null),
              (6, 2, 1, 2, null, 5, true, 1),
              (7, 2, 2, 3, null, 5, true, 1),
              (8, 3, 0, null, 9, null, false, null)
          ) as steps (step_id, user_key, occurred_us, touch_code, order_id, journey_id, is_within_lookback, gap_us)
      - input: ref('mta_duck', 'stg_mta_orders')
        format: csv
        rows: |
          order_id,user_id,occurred_us,revenue,is_repeat
          7,a,90000000,10,false
          8,a,90000001,20,false
          9,c,0,40,false
          10,,0,80,false
    expect:
      format: sql
      rows: |
        select * from (values
            (1, 1, 2, 90000000, 1, [2], null, [96, 34], true, [7, 8], 2, 30, true),
            (5, 2, 7, 2, 1, [2, 3], null, [0, 0], false, null, 0, 0, true),
            (-9, 3, null, 0, 0, [], null, null, true, [9], 1, 40, true),
            (-10, null, null, 0, 0, [], null, null, true, [10], 1, 80, true)
        ) as journeys (
            journey_id, user_key, last_touch_step_id, ended_us, expired_touches, touch_codes, stratum, gap_bins,
            has_order, order_ids, conversions, revenue, is_counted
        )

  # Of 400 gaps, 100 continue in bin 20; of the 200 that reach bin 60, 100 continue there.
  - name: an_open_journey_fails_with_the_probability_of_no_further_step
    model: mta_failure_weights
    config: *in_this_project
    overrides: *short_lookback
    given:
      - {input: "ref('mta_duck', 'mta_period')", rows: [{first_us: 0, last_us: 86400000}]}
      - input: ref('mta_duck', 'mta_journey_paths')
        format: sql
        rows: |
          select journeys.* from range(100), (values
              ([20, 60], 0, false), (null, 64700000, false), (null, 86400000, false), (null, 0, true)
          ) as journeys (gap_bins, ended_us, has_order)
    expect:
      format: csv
      rows: |
        gap_bin,failure_weight
        0,0.375
        20,0.5
        50,0.5
        60,1

# docs/journeys.md states these rules. Times are microseconds: the timeout is 1,800,000,000.
unit_tests:
  - name: sessions_start_after_the_timeout_or_on_another_known_channel
    model: mta_timeline
    config: &in_this_project
      enabled: "{{ (project_name == 'mta_duck' and var('mta_run_config', none) is none) | as_bool }}"
    overrides: &default_settings
      macros:
        get_run_config: {inputs: {}, settings: {session_gap_minutes: 30, lookback_days: 30}}
    given:
      - {input: "ref('mta_duck', 'stg_mta_users')", rows: []}
      - input: ref('mta_duck', 'mta_activity')
        format: csv
        rows: |
          user_key,occurred_us,origin_id,click_code,is_known,order_id
          1,0,1,1,true,
          1,1,1,1,true,
          1,2,3,3,false,
          1,3,2,2,true,
          1,1800000003,2,2,true,
          1,3600000004,2,2,true,
          2,3600000005,2,2,true,
    expect:
      format: csv
      rows: |
        user_key,occurred_us,touch_code
        1,0,1
        1,1,
        1,2,
        1,3,2
        1,1800000003,
        1,3600000004,2
        2,3600000005,2

  - name: an_order_neither_ends_nor_extends_a_session_and_an_internal_referral_only_extends_one
    model: mta_timeline
    config: *in_this_project
    overrides: *default_settings
    given:
      - {input: "ref('mta_duck', 'stg_mta_users')", rows: []}
      - input: ref('mta_duck', 'mta_activity')
        format: csv
        rows: |
          user_key,occurred_us,origin_id,click_code,is_known,order_id
          1,0,1,1,true,
          1,1,,,false,7
          1,2,1,1,true,
          1,1000000000,,,false,8
          1,2000000000,1,1,true,
          2,0,4,,false,
          2,1,1,1,true,
          2,1000000000,4,,false,
          2,2000000000,1,1,true,
    expect:
      format: csv
      rows: |
        user_key,occurred_us,origin_id,touch_code
        1,0,1,1
        1,1,,
        1,2,1,
        1,1000000000,,
        1,2000000000,1,1
        2,0,,
        2,1,1,1
        2,1000000000,4,
        2,2000000000,1,

  - name: simultaneous_rows_sort_by_channel_and_then_orders
    model: mta_timeline
    config: *in_this_project
    overrides: *default_settings
    given:
      - {input: "ref('mta_duck', 'stg_mta_users')", rows: []}
      - input: ref('mta_duck', 'mta_activity')
        format: csv
        rows: |
          user_key,occurred_us,origin_id,click_code,is_known,order_id
          1,5,,,false,7
          1,5,2,2,true,
          1,5,1,1,true,
    expect:
      format: csv
      rows: |
        step_id,touch_code,order_id,is_tied
        1,1,,false
        2,2,,true
        3,,7,false

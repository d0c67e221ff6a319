models:
  - name: stg_mta_events
    description: One row per input event, with a typed column for each role and its time in microseconds.
  - name: stg_mta_orders
    description: One row per conversion in the input. is_repeat marks those that repeat a user's conversion id.
  - name: stg_mta_users
    description: >-
      One row per user of any input, with an integer key. listing_count is the user's number of rows in the users input,
      and stratum is the user's first confounder values. With confounders, stratum_spans has their values over time.
  - name: stg_mta_paths
    description: One row per row of the input path table, with its path split into labels.
  - name: stg_mta_spend
    description: One row per row of spend.

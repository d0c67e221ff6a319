models:
  - name: mta_journey_steps
    description: >-
      One row per touch or order of the current batch of mta_timeline, with its journey. An order has a journey only if
      that journey's last touch is within the lookback. gap_us is the time since the previous step, if that is a touch
      of the same journey.
  - name: mta_journey_paths
    description: >-
      One row per journey, with its touches inside the lookback and its orders. journey_id is its first step_id. A user's
      orders without a touch make one journey with an empty path and a negative id.
  - name: mta_credited_orders
    description: One row per conversion that counts, with its journey.
  - name: mta_failure_weights
    description: >-
      One row per bin of inactivity below the lookback. The probability that a journey with no step for that long has
      ended. A bin without a row has the weight 1.
  - name: mta_event_paths
    description: >-
      One row per distinct path of the events, with its covariate and confounder values and its counts. Unexposed users
      have the empty path. failure_count sums the failure weights of the non-converting journeys.
  - name: mta_table_paths
    description: One row per distinct path of a path table, with the columns of mta_event_paths.
  - name: mta_recorded_paths
    description: >-
      One row per distinct path of either input. Its draw_partition is unknown if any touch is unknown, else direct if
      any is direct, else known.
  - name: mta_converting_touches
    description: One row per touch of a converting journey. A journey without a touch has one row, for (unattributed).
  - name: mta_totals
    description: One row. The journeys, conversions and revenue of the run, and the types of touch that it has.

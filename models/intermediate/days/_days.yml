# These models are enabled only for the method `causal`.
models:
  - name: mta_day_touches
    description: One row per user, day and channel seen.
    columns:
      - {name: day_number, description: Days since the Unix epoch in the run's time zone.}
      - name: activity_type
        description: >
          `ad` is an exposure. `visit` is a direct touch. `reaction` came after the day's orders, from a channel that
          mostly does.

  - name: mta_user_orders
    description: One row per order that has a user, with the user's key and the day.

  - name: mta_user_days
    description: >
      One row per user and day with a touch or an order, with the user's state before that day. A listed user also has
      a row on the day before the data starts.
    columns:
      - {name: channel_set, description: The ids of the channels whose ads the user saw that day.}
      - {name: is_comparable, description: False for a first day without an ad. It is excluded from the fit.}
      - {name: reaction_id, description: A channel whose touch that day was a reaction to an order.}
      - {name: is_fitted, description: Whether the day is comparable and in the date window.}
      - {name: next_stratum, description: The user's confounders after the day.}

  - name: mta_day_bounds
    description: One row. The first day of the data, and the first and last days of the date window within it.

  - name: mta_day_cells
    description: One row per state, counting the user days that are fitted, those without a touch included.
    columns:
      - {name: cell_index, data_tests: [unique, not_null]}
      - {name: stratum, description: The user's confounders as a JSON list.}
      - {name: ad_level, description: "4 log2(1 + the user's ads so far), rounded. A channel counts once a day."}
      - {name: last_order, description: "The last earlier day with an order: this week, earlier or never."}
      - {name: period_number, description: "The square root of the days since the start of the data, rounded down."}
      - {name: touched_days, description: Days with an ad or a direct visit.}
      - {name: converting_count, description: Days with at least one order.}

  - name: mta_ad_days
    description: One row per user, day and channel with an ad.
    columns:
      - {name: next_ad_lag, description: "Days until the channel's next ad, at most one more than the maximum lag."}
      - {name: next_order_lag, description: "Days until the next order, likewise. 0 if the same day has one."}

  - name: mta_ad_cells
    description: One row per channel, lag and state of an ad, counting the days in the date window that follow such an ad.
    columns:
      - {name: is_superseded, description: Whether the user has had a later ad of the channel.}
      - {name: is_after_order, description: "Whether the user has ordered since the start of the ad's day, before this day."}

  - name: mta_converting_days
    description: One row per fitted day with an order and ad within the maximum lag. A day with no such ad has one row.

  - name: mta_causal_fit
    description: >
      One row per record of the outcome model, in the layout of mta_fits: an ad's part of a day's conversions, by the
      row_id of mta_converting_days; a replicate's deviation, or a diagnostic.
    config:
      # YAML cannot call has_causal().
      enabled: "{{ (not var('mta_paths', none) and 'causal' in (var('mta_methods', none) or [])) | as_bool }}"

  - name: mta_causal_weights
    description: One row per converting journey and touch that earns causal credit. Touch 0 is the baseline.
    columns:
      - {name: weight, description: The number of the journey's orders that the touch earns.}

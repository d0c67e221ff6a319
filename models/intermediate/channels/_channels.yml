models:
  - name: mta_labels
    description: >-
      One row per origin: a distinct label or raw source, campaign, landing page and covariate values. Names its channel
      and gives it the type known, direct, unknown, internal or excluded, so that text is cleaned once per origin.
  - name: mta_label_validation
    description: One row, if the labels are within the limits. Otherwise the model fails with the cause.
  - name: mta_channels
    description: >-
      One row per channel, in its most frequent spelling and numbered by name, and one each for (baseline) and
      (unattributed).
  - name: mta_channel_arrays
    description: One row. The channels' names by id, and the ids of the direct and unknown ones, for use in lambdas.
  - name: mta_origins
    description: One row per row of mta_labels, with its channel's id. touch_code is that id, negated if unknown.
  - name: mta_period
    description: One row. The first and last times and dates of the events and conversions; null for a path table.
  - name: mta_channel_spend
    description: One row per row of spend, matched to its channel. is_counted says whether its date and channel count.
  - name: mta_experiment_rows
    description: One row per row of the experiments input, with its channel's id and spend, and the dates of the data.
  - name: mta_lift_tests
    description: One row per validated experiment, as an effect in conversions or revenue with a standard error.
    config:
      # YAML cannot call has_experiments().
      enabled: >-
        {{ (
          not not var('mta_experiments', project_name == 'mta_duck' and not var('mta_events', var('mta_paths', none)))
        ) | as_bool }}

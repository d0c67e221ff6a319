# YAML cannot call has_consensus() or has_experiments().
models:
  - name: mta_plain_consensus
    description: >-
      One row per result of the consensus in a run without experiments. The column record says whether it is a credit,
      a margin, a model's weight or a channel's evidence.
    config:
      enabled: >-
        {{ (
          not var('mta_experiments', project_name == 'mta_duck' and not var('mta_events', var('mta_paths', none)))
          and (not var('mta_methods', none) or 'consensus' in var('mta_methods'))
        ) | as_bool }}
  - name: mta_calibrated_consensus
    description: >-
      The same in a run with experiments. It also has each channel's multiplier, each method's credit in each experiment,
      and diagnostics.
    config:
      enabled: >-
        {{ (
          not not var('mta_experiments', project_name == 'mta_duck' and not var('mta_events', var('mta_paths', none)))
        ) | as_bool }}
  - name: mta_dated_weights
    description: One row per row of mta_touch_weights, with the touch's date. Empty for a path table.
  - name: mta_credit_weights
    description: One row per row of mta_touch_weights, with the weight of the consensus too.
  - name: mta_margins
    description: One row per computed variant, method and channel. How far each 95% interval reaches below and above.

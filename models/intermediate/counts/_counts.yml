models:
  - name: mta_cohort_counts
    description: >-
      One row per partition and cohort, which is a set of channels with confounder values. Empty unless the run has a
      cohort method.
  - name: mta_converting_paths
    description: >-
      One row per partition, path and completion that converts, with the variance of its journeys' conversions and
      revenue. The bootstrap resamples these.
  - name: mta_markov_orders
    description: One row per candidate Markov order, with its held-out log loss. One is chosen.
  - name: mta_state_paths
    description: One row per partition, path and completion with a touch, as Markov states of the chosen order.
  - name: mta_transition_counts
    description: One row per partition and pair of states, with the converting and non-converting transitions.
  - name: mta_journey_weights
    description: >-
      One row per touch of a converting journey, and again as the dropped variant keeps it. Holds the weights of the
      methods that depend on the journey's own times.
  - name: mta_path_steps
    description: One row per partition, converting path, completion and touch, with its weight in each position rule.
  - name: mta_step_credits
    description: One row per row of mta_path_steps, with each rule's credit in its own columns.
  - name: mta_design_effects
    description: One row per channel. The factor by which users with several journeys raise its credit's variance (Kish).

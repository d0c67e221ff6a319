models:
  - name: mta_fits
    description: >-
      One row per result of the methods that Python fits. The column record says whether it is a credit, a cohort's
      weight, a replicate's deviation, a statistic or a diagnostic.
  - name: mta_fit_records
    description: One row per result of any Python model that fits or imputes, in the layout of mta_fits.
  - name: mta_draw_credits
    description: One row per computed variant, draw, method and channel, with its conversions and revenue.
  - name: mta_intervals
    description: One row per computed variant, method and channel, with 95% margins pooled over the draws.
  - name: mta_position_weights
    description: >-
      One row per converting path, touch and channel that the touch may be. Each method's weight, averaged over the
      headline variant's draws.
  - name: mta_touch_weights
    description: One row per converting journey, touch and channel, with its campaign and each method's weight.

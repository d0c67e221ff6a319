models:
  - name: mta_removal_effects
    description: "One row per channel. Its Markov removal effects, under the headline direct variant."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [channel]}
    columns:
      - &channel {name: channel, data_type: string, description: "The channel, in its commonest spelling."}
      - name: removal_effect
        data_type: double
        description: The part of the chain's conversions that is lost without the channel. These do not add up to 1.
      - {name: revenue_removal_effect, data_type: double, description: The same for revenue.}

  - name: mta_probabilistic_scores
    description: "One row per channel. Its score in Shao and Li's model, which is on the scale of a rate and not credit."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [channel]}
    columns:
      - *channel
      - name: score
        data_type: double
        description: Its conversion rate plus half its mean interaction with the channels that it occurs with.
      - name: score_unseen_as_zero
        data_type: double
        description: "The same over all channels, taking a pair that never occurs to convert at the rate 0."

  - name: mta_logistic_coefficients
    description: "One row per logistic method and term, pooled over the headline direct variant's draws."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [method, term]}
    columns:
      - {name: method, data_type: string, description: logistic or bagged_logistic.}
      - {name: term, data_type: string, description: "(intercept), a channel, or a value of a confounder."}
      - name: coefficient
        data_type: double
        description: The change in the log odds of converting when a journey has the term.
      - {name: std_error, data_type: double, description: The standard error of the coefficient.}
      - name: marginal_effect
        data_type: double
        description: "The slope of the probability in the term, averaged over journeys. Null for the intercept."

  - name: mta_model_choices
    description: One row per setting and candidate that held-out journeys scored.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [setting, candidate]}
    columns:
      - {name: setting, data_type: string, description: "shapley_estimator or, when it is auto, markov_order."}
      - {name: candidate, data_type: string, description: A value of that setting.}
      - name: held_out_log_loss
        data_type: double
        description: The loss per journey. Lower is better; compare within a setting only.
      - name: is_chosen
        data_type: boolean
        description: Whether the run used it. The lower Markov order wins a near tie.

  - name: mta_hidden_traffic
    description: >-
      One row per channel. The unknown touches that the imputed variant gives to it, or mice if that is the headline.
      Empty if nothing was imputed.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [channel]}
    columns:
      - *channel
      - name: recorded_touches
        data_type: double
        description: Touches that were recorded as this channel and are not unknown.
      - name: recovered_touches
        data_type: double
        description: "Unknown touches drawn as this channel, as a mean over the draws."
      - {name: hidden_rate, data_type: double, description: Recovered touches over recorded and recovered together.}
      - name: blocker_hidden_rate
        data_type: double
        description: The chance that a blocker's touch of it is lost. Null for mice.
      - name: blocker_share
        data_type: double
        description: The part of all journeys that are blockers'. The same on every row.

  - name: mta_imputation_statistics
    description: "One row per imputing variant, statistic and term. For checking the imputation."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [direct_variant, statistic, term]}
    columns:
      - {name: direct_variant, data_type: string, description: mice or imputed.}
      - name: statistic
        data_type: string
        description: "What is measured, such as r_hat or blocker_share. docs/tables.md lists them."
      - name: term
        data_type: string
        description: "The channel, covariate or kind of blocker that it is about, or all."
      - {name: value, data_type: double, description: Its value.}

  - name: mta_effect_durations
    description: One row per channel. How large the direct effect of one touch is in the Hawkes model, and how long it lasts.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [channel]}
    columns:
      - name: channel
        data_type: string
        description: "The channel as recorded. (other) is the rare channels, which share one estimate."
      - name: median_days
        data_type: double
        description: The days after a touch by which half of its effect has occurred. Null without an effect.
      - {name: p90_days, data_type: double, description: The same for 90% of the effect. At most 30.}
      - &visits_per_touch
        name: visits_per_touch
        data_type: double
        description: "The later visits that one touch is expected to trigger directly, if no conversion intervenes."
      - &conversions_per_touch {name: conversions_per_touch, data_type: double, description: Those of the visits that convert.}

  - name: mta_channel_triggers
    description: One row per pair of channels. How far a touch of one leads to visits through the other, in the Hawkes model.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [from_channel, to_channel]}
    columns:
      - {name: from_channel, data_type: string, description: "The touch's channel, as in mta_effect_durations."}
      - {name: to_channel, data_type: string, description: The channel of the visits that it triggers.}
      - *visits_per_touch
      - *conversions_per_touch

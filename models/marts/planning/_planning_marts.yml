models:
  - name: mta_channel_evidence
    description: >-
      One row per conversion type and channel. How far its consensus credit can be trusted, and which lift test to run
      next. Needs consensus.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [conversion_type, channel]}
    columns:
      - {name: conversion_type, data_type: string, description: Always conversion.}
      - &channel {name: channel, data_type: string, description: "The channel, in its commonest spelling."}
      - name: evidence
        data_type: string
        description: "experiment, models_agree, models_disagree, follows_intent or too_little_data."
      - name: verdict
        data_type: string
        description: Whether the channel is over_rated or under_rated by last touch. Null unless the models or a test show it.
      - name: test_priority
        data_type: int
        description: "The order in which to test the channels, from 1. Null for direct traffic."
      - name: spend_at_risk
        data_type: double
        description: The spend that may buy less than the consensus credits. Null without a spend input.
      - {name: reason, data_type: string, description: "Why the evidence has that value, in a few words."}
      - name: is_judgeable
        data_type: boolean
        description: "Whether the channel may be recommended, or said to fall short of its spend."
      - name: holdout_share
        data_type: double
        description: >-
          The part of the channel's users that a test must hold out to detect its credit, with 80% power at the 5% level.
          Null for a path table, for direct traffic, and if no test of up to ten years could detect the credit.
      - {name: holdout_days, data_type: double, description: The length of that test. At least 28.}
      - {name: holdout_users, data_type: double, description: The users that it would hold out.}

  - name: mta_consensus_models
    description: One row per model that the consensus averages. Needs consensus.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [model]}
    columns:
      - name: model
        data_type: string
        description: "A method, or hawkes_redirected: hawkes, except that a channel that follows demand does not start it."
      - {name: prior_weight, data_type: double, description: The weight that the journeys alone give it. These add up to 1.}
      - {name: weight, data_type: double, description: The weight after the experiments. These add up to 1.}

  - name: mta_experiment_results
    description: One row per experiment and method. What the lift test measured, and what the method credits.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [experiment, method]}
    columns:
      - {name: experiment, data_type: int, description: "The test's number from 1, in order of channel and dates."}
      - {name: method, data_type: string, description: The attribution method.}
      - *channel
      - {name: start_date, data_type: date, description: The test's first day.}
      - {name: end_date, data_type: date, description: The test's last day.}
      - name: unit
        data_type: string
        description: conversions or revenue. A return on ad spend is multiplied by the test's spend.
      - {name: measured, data_type: double, description: The incremental amount that the test measured.}
      - {name: standard_error, data_type: double, description: "Its standard error, as given or from its interval."}
      - {name: measured_low, data_type: double, description: The lower end of its 95% interval.}
      - {name: measured_high, data_type: double, description: The upper end of that interval.}
      - name: credited
        data_type: double
        description: "The method's credit to the channel's touches in those days, scaled to the test's part of the spend."
      - name: credited_before_tests
        data_type: double
        description: "The same without calibration, which is the fair figure for consensus. Other methods repeat credited."
      - {name: z_score, data_type: double, description: "credited minus measured, in standard errors of the test."}

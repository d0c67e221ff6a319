models:
  - name: mta_attribution
    description: One row per method and channel. The credit under the headline direct variant. Never sum over methods.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [method, channel]}
    columns:
      - &method
        name: method
        data_type: string
        description: The attribution method. Each shares out all the credit; never sum over them.
      - &channel
        name: channel
        data_type: string
        description: >-
          The channel. (unknown) is touches whose source was lost, (unattributed) is conversions without a touch, and
          (baseline) is those that would have come without any.
      - &conversions {name: conversions, data_type: double, description: "The conversions credited, in fractions."}
      - &revenue {name: revenue, data_type: double, description: "The revenue credited, in the input's currency."}
      - &share
        name: share
        data_type: double
        description: "The part of all conversions that the method credits here, from 0 to 1. Not a share of revenue."
      - &share_low
        name: share_low
        data_type: double
        description: The lower end of the share's 95% interval. Null when bootstrap is 0.
      - &share_high {name: share_high, data_type: double, description: The upper end of that interval.}

  - name: mta_attribution_variants
    description: "One row per direct variant, method and channel. Never sum over variants or methods."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [direct_variant, method, channel]}
    columns:
      - name: direct_variant
        data_type: string
        description: How direct and unknown touches were treated. Each variant holds every journey; never sum over them.
      - *method
      - *channel
      - *conversions
      - *revenue
      - *share
      - *share_low
      - *share_high
      - name: fraction_missing_information
        data_type: double
        description: The part of the share's uncertainty that is due to imputation (Rubin). 0 without imputation.

  - name: mta_attribution_daily
    description: >-
      One row per date, method, channel and campaign with credit. Events only, and without markov, whose totals cannot
      be split. Never sum over methods.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [date, method, channel, campaign]}
    columns:
      - name: date
        data_type: date
        description: "The day of the conversion, not of the touch, in the setting timezone."
      - *method
      - *channel
      - &campaign
        name: campaign
        data_type: string
        description: "The campaign, in its commonest spelling; (not set) without one, and (imputed) for an imputed touch."
      - *conversions
      - *revenue

  - name: mta_attribution_campaigns
    description: >-
      One row per method, channel and campaign with credit or spend. Events only, and without markov. Never sum over
      methods.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [method, channel, campaign]}
    columns:
      - *method
      - *channel
      - *campaign
      - *conversions
      - *revenue
      - name: spend
        data_type: double
        description: The spend that names this channel and campaign; null if none does.
      - *share
      - name: roas
        data_type: double
        description: Credited revenue over spend. A low estimate where the channel also has (imputed) credit.
      - &cpa {name: cpa, data_type: double, description: Spend over credited conversions. Null without either.}

  - name: mta_touch_credits
    description: >-
      One row per conversion, touch, method and channel with credit. Events only, and without markov. Never sum over
      methods.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [user_id, conversion_number, touch_number, method, channel], nullable: [user_id, touch_number]}
    columns:
      - {name: user_id, data_type: string, description: "The user, as text. Null for a conversion without one."}
      - name: journey_number
        data_type: bigint
        description: Joins to mta_journeys with user_id. Null for (unattributed).
      - name: conversion_number
        data_type: bigint
        description: "The conversion's place among the user's that count, from 1."
      - name: conversion_id
        data_type: string
        description: The input's id for it; null if that is empty or a placeholder.
      - {name: converted_at, data_type: timestamp, description: "When it happened, in the setting timezone."}
      - name: touch_number
        data_type: int
        description: "The touch's place in the recorded path, from 1. Null for (baseline) and (unattributed)."
      - name: touched_at
        data_type: timestamp
        description: "When the touch's session started, in the setting timezone."
      - *method
      - *channel
      - *campaign
      - name: is_imputed
        data_type: boolean
        description: Whether the channel was imputed. Such a touch has a row for each channel that it may have been.
      - name: conversions
        data_type: double
        description: The part of the conversion credited. A method's parts add up to 1.
      - *revenue

  - name: mta_channel_returns
    description: >-
      One row per method and channel with spend. Credit and spend cover the same dates. Never sum over methods, and
      never average the ratios.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [method, channel]}
    columns:
      - *method
      - {name: channel, data_type: string, description: "The channel, in its commonest spelling."}
      - {name: spend, data_type: double, description: The channel's spend. Every method repeats it.}
      - *conversions
      - *revenue
      - name: roas
        data_type: double
        description: "Return on ad spend, credited revenue over spend. Null without spend."
      - {name: roas_low, data_type: double, description: The lower end of its 95% interval. Null when bootstrap is 0.}
      - {name: roas_high, data_type: double, description: The upper end of that interval.}
      - *cpa
      - {name: cpa_low, data_type: double, description: The lower end of its 95% interval. Null when bootstrap is 0.}
      - name: cpa_high
        data_type: double
        description: The upper end of that interval. Also null if the conversions could be 0.

  - name: mta_last_touch_gaps
    description: One row per method and channel. How far last touch over- or under-rates it. Needs last_touch.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [method, channel]}
    columns:
      - {name: method, data_type: string, description: The method that last touch is compared with.}
      - *channel
      - *share
      - {name: last_touch_share, data_type: double, description: The same share under last_touch.}
      - {name: gap, data_type: double, description: last_touch_share minus share. Above 0 where last touch gives more.}
      - name: gap_low
        data_type: double
        description: "The lower end of the gap's 95% interval, from paired replicates. Null when bootstrap is 0."
      - name: gap_high
        data_type: double
        description: The upper end of that interval. One that holds 0 shows no difference.

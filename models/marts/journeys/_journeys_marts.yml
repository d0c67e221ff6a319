models:
  - name: mta_sessions
    description: >-
      One row per session, as recorded. A session is one touch. Events only; expired touches and those outside the date
      window are included.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [user_id, session_number]}
    columns:
      - &user_id {name: user_id, data_type: string, description: "The user, as text."}
      - {name: session_number, data_type: bigint, description: "The session's place among the user's, from 1."}
      - name: journey_number
        data_type: bigint
        description: The journey that it starts in. Joins to mta_journeys with user_id.
      - {name: started_at, data_type: timestamp, description: "The time of its first event, in the setting timezone."}
      - {name: ended_at, data_type: timestamp, description: The time of its last event.}
      - {name: events, data_type: bigint, description: Its events. A row that is only a conversion is not counted.}
      - {name: channel, data_type: string, description: "The channel of its first click, before any imputation."}
      - {name: campaign, data_type: string, description: The campaign of that click; null if it has none.}
      - name: landing_page
        data_type: string
        description: "The page of that click, in lower case and without host or query."
      - name: is_unknown
        data_type: boolean
        description: Whether its source counts as lost. True also for a direct click outside direct_landing_pages.

  - name: mta_journeys
    description: >-
      One row per journey with a touch, as recorded. Events only. Conversions that are (unattributed) have no row.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [user_id, journey_number]}
    columns:
      - *user_id
      - {name: journey_number, data_type: bigint, description: "The journey's place among the user's, from 1."}
      - name: started_at
        data_type: timestamp
        description: "The time of its first touch inside the lookback, in the setting timezone."
      - name: ended_at
        data_type: timestamp
        description: "The time of its first conversion or, without one, of its last touch."
      - {name: path, data_type: string, description: "Its channels in order, joined by ' > ', before any imputation."}
      - &touches {name: touches, data_type: bigint, description: The length of the path.}
      - name: expired_touches
        data_type: int
        description: "Earlier touches that are not in the path, being older than the lookback."
      - {name: is_converting, data_type: boolean, description: Whether it has a conversion.}
      - name: conversions
        data_type: bigint
        description: Its conversions. More than 1 where others follow with no new touch.
      - &revenue {name: revenue, data_type: double, description: Their revenue.}

  - name: mta_paths
    description: One row per direct variant and distinct path. Never sum over variants.
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [direct_variant, path]}
    columns:
      - name: direct_variant
        data_type: string
        description: How direct and unknown touches were treated. Each variant holds every journey; never sum over them.
      - name: path
        data_type: string
        description: "The channels in order, joined by ' > '. Empty for journeys without a touch."
      - *touches
      - &journeys
        name: journeys
        data_type: double
        description: "Journeys, converting or not. With imputation, this and the other counts are means over the draws."
      - &converting_journeys
        name: converting_journeys
        data_type: double
        description: Those with at least one conversion.
      - &conversions
        name: conversions
        data_type: double
        description: Their conversions. A journey of events can have several.
      - *revenue

  - name: mta_cohorts
    description: "One row per set of channels and confounder values, under the headline direct variant."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [channels, confounder_values], nullable: [confounder_values]}
    columns:
      - name: channels
        data_type: string
        description: "The channels by name, joined by ' + '. Empty for journeys without a touch."
      - {name: channel_count, data_type: bigint, description: The number of channels in the set.}
      - name: confounder_values
        data_type: string
        description: >-
          A JSON list in the order of the setting confounders; null without it. It can end with "earlier order".
      - *journeys
      - *converting_journeys
      - *conversions
      - *revenue

  - name: mta_transitions
    description: "One row per pair of Markov states with a move between them, under the headline direct variant."
    data_tests:
      - mta_duck.mta_primary_key:
          arguments: {columns: [from_state, from_kind, to_state, to_kind]}
    columns:
      - name: from_state
        data_type: string
        description: "(start) or a channel; above order 1, a run of channels joined by ' > '."
      - name: to_state
        data_type: string
        description: "The next state, or (conversion), or (null) for an end without one."
      - name: from_kind
        data_type: string
        description: "start or channel, in case a channel is itself named (start)."
      - {name: to_kind, data_type: string, description: "channel, conversion or exit, likewise."}
      - {name: journeys, data_type: double, description: The moves. A journey that makes this move twice counts twice.}
      - {name: probability, data_type: double, description: Their part of all moves out of from_state.}

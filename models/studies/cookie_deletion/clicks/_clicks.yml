models:
  - name: mta_cookie_clicks_typed
    description: One row per click that has a session and an item.
    config: &study
      enabled: "{{ 'clicks' in var('mta_cookie_study', {}).get('inputs', {}) }}"
    columns:
      - {name: session_id, description: "The session's id, as text."}
      - {name: clicked_us, description: "The time after click_clock_shift_seconds, in microseconds since 1970."}
      - {name: item, description: "The item's id, as text."}
      - {name: category, description: "The category, or (none)."}

  - name: mta_cookie_labels
    description: One row per item and per category.
    config: *study
    columns:
      - {name: kind, description: item or category.}
      - {name: label, description: The item's id or the category's name.}
      - {name: code, description: "Its number within its kind, from 1, in the order of first clicks."}

  - name: mta_cookie_session_keys
    description: One row per distinct session id with a click.
    config: *study
    columns:
      - {name: session_id, description: "The session's id, as text."}
      - {name: session_hash, description: "A hash of the id, which seeds random draws. It is not unique."}
      - {name: session_key, description: "A unique number from 1, in the order of session_hash and session_id."}

  - name: mta_cookie_clicks
    description: One row per click, with its dwell time.
    config: *study
    columns:
      - {name: session_key, description: The session's key in mta_cookie_session_keys.}
      - {name: clicked_us, description: "The time, in microseconds since 1970."}
      - {name: item_code, description: The item's code in mta_cookie_labels.}
      - {name: category_code, description: The category's code in mta_cookie_labels.}
      - {name: click_id, description: "Sequential from 1, session by session, in time order."}
      - {name: dwell_us, description: Microseconds until the session's next click; null on its last.}

  - name: mta_cookie_buys
    description: One row per row of the buys.
    config: *study
    columns:
      - {name: session_key, description: The session's key in mta_cookie_session_keys; null if it has no clicks.}
      - {name: bought_us, description: "The time, in microseconds since 1970."}
      - {name: item, description: "The item's id, if the input has it."}
      - {name: click_id, description: The click whose fragment keeps the buy; null if the session has no clicks.}
      - {name: is_before_first_click, description: Whether it precedes all of its session's clicks.}
      - {name: seconds_after_last_click, description: Negative if the session clicks again afterwards.}

  - name: mta_cookie_sessions
    description: One row per session with a click, split 60/20/20 by time.
    config: *study
    columns:
      - {name: session_key, description: The session's key in mta_cookie_session_keys.}
      - {name: last_click_id, description: Its last click.}
      - {name: ended_us, description: "The time of that click, in microseconds since 1970."}
      - {name: first_click_id, description: Its first click.}
      - {name: clicks, description: Its number of clicks.}
      - {name: session_hash, description: The hash that seeds its random draws.}
      - {name: is_buying, description: Whether it has a buy.}
      - {name: split, description: "training, validation or test."}

  - name: mta_cookie_training_clicks
    description: One row per click of a training session.
    config: *study
    columns:
      - {name: item_code, description: The item's code in mta_cookie_labels.}
      - {name: category_code, description: The category's code in mta_cookie_labels.}
      - {name: dwell_us, description: Microseconds until the session's next click; null on its last.}

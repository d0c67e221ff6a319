models:
  - name: mta_cookie_batch_clicks
    description: One row per click of the current batch, with its ranks in popularity and whether a buy belongs to it.
    config: &study
      enabled: "{{ 'clicks' in var('mta_cookie_study', {}).get('inputs', {}) }}"

  - name: mta_cookie_spans
    description: One row per span of the current batch, a range of clicks that is a fragment at some intensity.
    config: *study
    columns:
      - {name: first_click_id, description: Its first click.}
      - {name: last_click_id, description: Its last click.}
      - {name: started_us, description: "The time of its first click, in microseconds since 1970."}
      - {name: intensity_bits, description: The sum of the bits of the intensities at which it is a fragment.}
      - {name: span_id, description: A unique id.}

  - name: mta_cookie_pair_counts
    description: >
      One row per item and category clicked together in a span of several clicks, in the current batch, with those
      clicks' count, first and last ids and dwell times.
    config: *study

  - name: mta_cookie_item_features
    description: One row per span of several clicks in the current batch, with the features of its items.
    config: *study

  - name: mta_cookie_category_features
    description: One row per span of several clicks in the current batch, with the features of its categories.
    config: *study

  - name: mta_cookie_span_features
    description: One row per span, with the columns of mta_cookie_fragments and `intensity_bits` for the intensity.
    config: *study

  - name: mta_cookie_fragments
    description: One row per intensity and fragment, as if every session had adopted an eraser.
    config: *study
    columns:
      - {name: intensity, description: "low, moderate, high, or none for whole sessions."}
      - {name: session_key, description: The session's key in mta_cookie_session_keys.}
      - {name: fragment_id, description: The click_id of the fragment's first click.}
      - {name: started_us, description: "The time of the fragment's first click, in microseconds since 1970."}
      - {name: ended_us, description: "The time of its last click, in microseconds since 1970."}
      - {name: clicks, description: The number of clicks.}
      - {name: items, description: The number of distinct items.}
      - {name: top_items, description: "The codes of up to 5 items, most clicked first."}
      - {name: first_item_clicked_1, description: "Of the items clicked 1 or more times, the one clicked first."}
      - {name: last_item_clicked_1, description: "Of the items clicked 1 or more times, the one clicked last."}
      - {name: first_item_clicked_2, description: "Of the items clicked 2 or more times, the one clicked first."}
      - {name: last_item_clicked_2, description: "Of the items clicked 2 or more times, the one clicked last."}
      - {name: first_item_clicked_3, description: "Of the items clicked 3 or more times, the one clicked first."}
      - {name: last_item_clicked_3, description: "Of the items clicked 3 or more times, the one clicked last."}
      - {name: first_item_clicked_4, description: "Of the items clicked 4 or more times, the one clicked first."}
      - {name: last_item_clicked_4, description: "Of the items clicked 4 or more times, the one clicked last."}
      - {name: first_item_clicked_5, description: "Of the items clicked 5 or more times, the one clicked first."}
      - {name: last_item_clicked_5, description: "Of the items clicked 5 or more times, the one clicked last."}
      - {name: popular_items, description: "The rank, clicks and seconds of each popular item; null if none."}
      - {name: categories, description: The number of distinct categories.}
      - {name: item_category_pairs, description: The number of distinct item-category pairs.}
      - {name: max_dwell_us, description: "The longest dwell time, in microseconds."}
      - {name: has_purchase, description: Whether a buy belongs to one of the clicks.}
      - {name: top_categories, description: "The codes of up to 3 categories, most clicked first."}
      - {name: popular_categories, description: "The rank, clicks and seconds of each popular category; null if none."}

models:
  - name: mta_cookie_intensities
    description: One row per intensity, by default a quartile of the training period's non-zero dwell times.
    config: &study
      enabled: "{{ 'clicks' in var('mta_cookie_study', {}).get('inputs', {}) }}"
    columns:
      - {name: intensity, description: "low, moderate, high, or none for whole sessions."}
      - {name: lifetime_us, description: "The cookie lifetime, in microseconds."}
      - {name: intensity_bit, description: "2, 4, 8 or 16: its bit in mta_cookie_span_features."}

  - name: mta_cookie_popular
    description: One row for each of the training period's 50 most clicked items and 20 most clicked categories.
    config: *study
    columns:
      - {name: kind, description: item or category.}
      - {name: code, description: Its code in mta_cookie_labels.}
      - {name: clicks, description: Its clicks in training sessions.}
      - {name: label, description: The item's id or the category's name.}
      - {name: popularity_rank, description: 1 for the most clicked of its kind.}

  - name: mta_cookie_adopters
    description: One row per session, pattern and seed. It is a view, so filter it by pattern and seed.
    config: *study
    columns:
      - {name: session_key, description: The session's key in mta_cookie_session_keys.}
      - {name: split, description: "training, validation or test."}
      - {name: pattern, description: "light, uniform or heavy."}
      - {name: seed, description: The seed of the draw.}
      - {name: weight, description: "1 / clicks, 1 or clicks, by the pattern."}
      - {name: adopts_above_rate, description: The session adopts an eraser at any higher rate than this.}

  - name: mta_cookie_features
    description: >
      One row per intensity and fragment, with the 193 features of Lim (2021), Table 4, of which 140 are the sparse
      matrix in the last two columns. Items and categories are codes from mta_cookie_labels, and 0 is none.
    config: *study
    columns:
      - {name: intensity, description: "low, moderate, high, or none for whole sessions."}
      - {name: session_key, description: The session's key in mta_cookie_session_keys.}
      - {name: fragment_id, description: The click_id of the fragment's first click.}
      - {name: has_purchase, description: Whether a buy belongs to one of the clicks.}
      - {name: first_click_month_cos, description: Cosine of the first click's month of the year.}
      - {name: first_click_month_sin, description: Sine of the first click's month of the year.}
      - {name: first_click_day_of_year_cos, description: Cosine of the first click's day of the year.}
      - {name: first_click_day_of_year_sin, description: Sine of the first click's day of the year.}
      - {name: first_click_day_of_month_cos, description: Cosine of the first click's day of the month.}
      - {name: first_click_day_of_month_sin, description: Sine of the first click's day of the month.}
      - {name: first_click_weekday_cos, description: Cosine of the first click's day of the week.}
      - {name: first_click_weekday_sin, description: Sine of the first click's day of the week.}
      - {name: first_click_hour_cos, description: Cosine of the first click's hour of the day.}
      - {name: first_click_hour_sin, description: Sine of the first click's hour of the day.}
      - {name: first_click_minute_cos, description: Cosine of the first click's minute of the hour.}
      - {name: first_click_minute_sin, description: Sine of the first click's minute of the hour.}
      - {name: first_click_second_cos, description: Cosine of the first click's second of the minute.}
      - {name: first_click_second_sin, description: Sine of the first click's second of the minute.}
      - {name: last_click_month_cos, description: Cosine of the last click's month of the year.}
      - {name: last_click_month_sin, description: Sine of the last click's month of the year.}
      - {name: last_click_day_of_year_cos, description: Cosine of the last click's day of the year.}
      - {name: last_click_day_of_year_sin, description: Sine of the last click's day of the year.}
      - {name: last_click_day_of_month_cos, description: Cosine of the last click's day of the month.}
      - {name: last_click_day_of_month_sin, description: Sine of the last click's day of the month.}
      - {name: last_click_weekday_cos, description: Cosine of the last click's day of the week.}
      - {name: last_click_weekday_sin, description: Sine of the last click's day of the week.}
      - {name: last_click_hour_cos, description: Cosine of the last click's hour of the day.}
      - {name: last_click_hour_sin, description: Sine of the last click's hour of the day.}
      - {name: last_click_minute_cos, description: Cosine of the last click's minute of the hour.}
      - {name: last_click_minute_sin, description: Sine of the last click's minute of the hour.}
      - {name: last_click_second_cos, description: Cosine of the last click's second of the minute.}
      - {name: last_click_second_sin, description: Sine of the last click's second of the minute.}
      - {name: total_dwell_seconds, description: The time from the first click to the last.}
      - {name: mean_dwell_seconds, description: The mean time between clicks; 0 for one click.}
      - {name: max_dwell_seconds, description: The longest dwell time.}
      - {name: clicks, description: The number of clicks.}
      - {name: items, description: The number of distinct items.}
      - {name: categories, description: The number of distinct categories.}
      - {name: item_category_pairs, description: The number of distinct item-category pairs.}
      - {name: top_item_1, description: The item with rank 1 by clicks.}
      - {name: top_item_2, description: The item with rank 2 by clicks.}
      - {name: top_item_3, description: The item with rank 3 by clicks.}
      - {name: top_item_4, description: The item with rank 4 by clicks.}
      - {name: top_item_5, description: The item with rank 5 by clicks.}
      - {name: top_category_1, description: The category with rank 1 by clicks.}
      - {name: top_category_2, description: The category with rank 2 by clicks.}
      - {name: top_category_3, description: The category with rank 3 by clicks.}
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
      - {name: popular_categories, description: "The rank, clicks and seconds of each popular category; null if none."}

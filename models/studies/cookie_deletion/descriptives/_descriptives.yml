models:
  - name: mta_cookie_summary
    description: "One row: the totals of Lim (2021), Table 3, and the counts behind the input checks."
    config: &study
      enabled: "{{ 'clicks' in var('mta_cookie_study', {}).get('inputs', {}) }}"
    columns:
      - {name: clicks, description: Clicks used.}
      - {name: sessions, description: Sessions with a click.}
      - {name: buying_sessions, description: Those with a buy.}
      - {name: buying_share, description: Their share of the sessions.}
      - {name: clicks_per_session, description: The mean.}
      - {name: one_click_sessions, description: Sessions that no eraser can split.}
      - {name: items_clicked, description: Distinct items clicked.}
      - {name: buys, description: Buys in sessions with clicks.}
      - {name: items_bought, description: Distinct items among those buys.}
      - {name: buys_without_clicks, description: "Other buys, which are excluded."}
      - {name: buys_before_first_click, description: Buys that precede all of their session's clicks.}
      - {name: sessions_clicking_after_buying, description: Sessions with a click after a buy.}
      - {name: median_seconds_to_buy, description: The median time from a session's last click to a buy.}

  - name: mta_cookie_splits
    description: One row per period, even if it is empty.
    config: *study
    columns:
      - {name: split, description: "training, validation or test."}
      - {name: ends_at, description: The local time of its last click.}
      - {name: sessions, description: Sessions that end in it.}
      - {name: buying_sessions, description: Those with a buy.}

  - name: mta_cookie_days
    description: One row per day (Lim 2021, Figure 3).
    config: *study
    columns:
      - {name: date, description: The local date.}
      - {name: clicks, description: Clicks that day.}
      - {name: buys, description: "Buys that day, in sessions with clicks."}

  - name: mta_cookie_categories
    description: One row per category (Figure 4).
    config: *study
    columns:
      - {name: category, description: Its name.}
      - {name: clicks, description: Its clicks.}

  - name: mta_cookie_session_lengths
    description: One row per length of session (Figures 5 and 6).
    config: *study
    columns:
      - {name: clicks, description: Clicks in the session; 20 means 20 or more.}
      - {name: buying_sessions, description: Such sessions with a buy.}
      - {name: other_sessions, description: Such sessions without one.}
      - {name: mean_dwell_seconds, description: The mean time between their clicks.}
      - {name: median_dwell_seconds, description: The median time between their clicks.}

  - name: mta_cookie_fragmentation
    description: One row per intensity, as if every session had adopted an eraser.
    config: *study
    columns:
      - {name: intensity, description: "low, moderate or high."}
      - {name: lifetime_seconds, description: The cookie lifetime.}
      - {name: fragments_per_session, description: The mean.}
      - {name: one_click_share, description: The share of fragments that are a single click.}

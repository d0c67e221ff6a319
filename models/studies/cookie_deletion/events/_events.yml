models:
  - name: mta_cookie_lifetimes
    description: One row per cookie lifetime.
    config: &study
      enabled: "{{ 'events' in var('mta_cookie_study', {}).get('inputs', {}) }}"
    columns:
      - {name: lifetime_days, description: The cookie lifetime.}
      - {name: lifetime_us, description: The cookie lifetime in microseconds.}

  - name: mta_cookie_visits
    description: One row per user and timestamp with an event or a conversion.
    config: *study
    columns:
      - {name: user_id, description: The user's id as recorded.}
      - {name: occurred_us, description: "The time, in microseconds since 1970."}
      - {name: step_id, description: "Sequential from 1, user by user, in time order."}
      - {name: dwell_us, description: Microseconds until the user's next visit; null on the last.}

  - name: mta_cookie_ids
    description: One row per lifetime and visit.
    config: *study
    columns:
      - {name: lifetime_days, description: The cookie lifetime.}
      - {name: user_id, description: The user's id as recorded.}
      - {name: occurred_us, description: "The time, in microseconds since 1970."}
      - {name: cookie_id, description: The step_id that set the cookie; 0 for a user who keeps cookies.}

  - name: mta_cookie_erased_events
    description: One row per lifetime and event. The input's own columns follow.
    config: *study
    columns:
      - {name: mta_lifetime_days, description: The cookie lifetime.}
      - {name: mta_erased_id, description: "The recorded id, a number sign and the cookie_id."}

  - name: mta_cookie_erased_conversions
    description: One row per lifetime and conversion. The input's own columns follow.
    config: *study
    columns:
      - {name: mta_lifetime_days, description: The cookie lifetime.}
      - {name: mta_erased_id, description: "The recorded id, a number sign and the cookie_id."}

  - name: mta_cookie_erased_users
    description: One row per lifetime and cookie of a listed user. The input's own columns follow.
    config: *study
    columns:
      - {name: mta_lifetime_days, description: The cookie lifetime.}
      - {name: mta_erased_id, description: "The recorded id, a number sign and the cookie_id."}

  - name: mta_cookie_reach
    description: One row per lifetime.
    config: *study
    columns:
      - {name: lifetime_days, description: The cookie lifetime.}
      - {name: users, description: Users as recorded.}
      - {name: cookies_per_user, description: The mean number of cookie ids per user.}
      - {name: split_user_share, description: The share of users with more than one cookie id.}

models:
  - name: mta_activity
    description: One row per event or conversion that has a user. An event that is a click and a conversion has two.
  - name: mta_timeline
    description: >-
      One row per row of mta_activity, numbered by step_id in each user's order. The first click of a session is a
      touch, and has a touch_code. Which orders count as conversions changes no session.

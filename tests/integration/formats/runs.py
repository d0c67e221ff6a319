"""Small runs of the pipeline, and what the tests read from them."""

import pandas as pd

import mta_duck

START = pd.Timestamp("2026-03-02")
FAST_SETTINGS = {
    "methods": ["last_touch"],
    "bootstrap": 0,
    "direct_variant": "recorded",
    "direct_variants": ["recorded"],
}


def run_last_touch(out, **arguments):
    return mta_duck.run(out=out, report=False, **FAST_SETTINGS | arguments)


def build_events_frame(rows_by_user):
    """Events from each user's rows, which give their time as `hour`."""
    rows = [{"user_id": user, "hour": 0, "conversion": 0} | row for user, rows in rows_by_user.items() for row in rows]
    events = pd.DataFrame(rows)
    return events.drop(columns="hour").assign(timestamp=START + pd.to_timedelta(events.hour, unit="h"))


def get_touches(results):
    return results.sessions.sort_values("session_number").groupby("user_id").channel.agg(list).to_dict()


def get_credited_channels(results):
    """The last touch of each user's conversions."""
    credits = results.touch_credits.query("method == 'last_touch'").sort_values("conversion_number")
    return credits.groupby("user_id").channel.agg(list).to_dict()


def get_diagnostics(results):
    return results.diagnostics.set_index("check_name")

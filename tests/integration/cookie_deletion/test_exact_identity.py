"""Sessions and users stay distinct where DuckDB's hash() of their ids collides."""

import duckdb
import pandas as pd
import pytest

from mta_duck.studies.cookie_deletion import dbt_models
from tests.support import cookie_shop

SECONDS_PER_DAY = 86400


@pytest.fixture(scope="module")
def colliding_ids():
    ids = ["20260302-0000002", "20260305-0000009", "20260302-0000003", "20260305-0000008"]
    assert duckdb.execute("select count(distinct hash(id)) from unnest(?) as ids (id)", [ids]).fetchone() == (2,)
    return ids


def build_database(directory, inputs, **settings):
    request = cookie_shop.create_request(directory, inputs, **settings)
    dbt_models.build_models(request, dbt_models.prepare_inputs(request))
    return dbt_models.open_study_database(request)


@pytest.mark.slow
def test_colliding_sessions_keep_their_own_clicks_and_buys(colliding_ids, tmp_path):
    """The first three ids have interleaved clicks. The first buys, and the fourth buys without a click."""
    timestamps = cookie_shop.to_timestamp([0, 1, 2, 10, 21, 32])
    inputs = {
        "clicks": pd.DataFrame({"session_id": colliding_ids[:3] * 2, "timestamp": timestamps, "item_id": "a"}),
        "buys": pd.DataFrame({"session_id": colliding_ids[::3], "timestamp": cookie_shop.to_timestamp(40)}),
    }
    with build_database(tmp_path, inputs) as connection:
        sessions = connection.sql("""
            select session_id, clicks, total_dwell_seconds, has_purchase
            from mta_cookie_features join mta_cookie_session_keys using (session_key)
            where intensity = 'none' order by total_dwell_seconds
        """).fetchall()
        counts = connection.sql("select sessions, buying_share, buys_without_clicks from mta_cookie_summary")
        assert counts.fetchall() == [(3, pytest.approx(1 / 3), 1)]
    first, second, third, _ = colliding_ids
    assert sessions == [(first, 2, 10, True), (second, 2, 20, False), (third, 2, 30, False)]


@pytest.mark.slow
def test_colliding_users_keep_their_own_cookies(colliding_ids, tmp_path):
    """Two users alternate daily for 10 days, so each has two 7-day cookies."""
    timestamps = cookie_shop.to_timestamp([day * SECONDS_PER_DAY for day in range(10)])
    events = pd.DataFrame({"user_id": colliding_ids[:2] * 5, "timestamp": timestamps, "channel": "Email", "revenue": 1})
    with build_database(tmp_path, {"events": events}, cookie_lifetimes_days=[7]) as connection:
        assert connection.sql("select users, cookies_per_user from mta_cookie_reach").fetchall() == [(2, 2)]
        event_counts = connection.sql("select count(*) from mta_cookie_erased_events group by mta_erased_id order by 1")
        assert event_counts.fetchall() == [(1,), (1,), (4,), (4,)]

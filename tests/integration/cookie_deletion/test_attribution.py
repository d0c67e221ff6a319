import pandas as pd
import pytest

from mta_duck.studies.cookie_deletion import study
from tests.support import cookie_shop

DAY = 86400


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """With a 7-day cookie, Ann keeps Display, Bob's second cookie starts at Email, and Cy orders with a new one."""
    events = pd.DataFrame(
        [
            ("ann", 0, "Display"),
            ("ann", 6, "Search"),
            ("bob", 0, "Display"),
            ("bob", 5, "Search"),
            ("bob", 10, "Email"),
            ("bob", 15, "Search"),
            ("cy", 0, "Display"),
            ("di", 3, "Search"),
        ],
        columns=["visitor", "day", "channel"],
    )
    orders = pd.DataFrame(
        {"visitor": ["ann", "bob", "cy", "di"], "day": [7, 16, 8, 3.5], "revenue": [1.0, 2.0, 4.0, 8.0]}
    )
    inputs = {
        name: rows.assign(timestamp=cookie_shop.to_timestamp(rows["day"] * DAY)).drop(columns="day")
        for name, rows in {"events": events, "conversions": orders}.items()
    }
    inputs["users"] = pd.DataFrame(
        {"visitor": ["ann", "bob", "cy", "di", "ed"], "is member": ["y", "n", "y", "n", "y"]}
    )
    settings = {
        "methods": ["first_touch", "last_touch"],
        "columns": {"user_id": "visitor"},
        "confounders": ["is member"],
    }
    directory = tmp_path_factory.mktemp("events")
    return study(
        cookie_shop.create_request(directory, inputs, cookie_lifetimes_days=[7], timezone="Asia/Tokyo", **settings)
    )


@pytest.mark.slow
def test_short_lifetime_moves_first_touch_credit_to_later_channels(findings):
    shares = findings.tables["mta_study_cookie_shares"].query("lifetime_days == 7 and method == 'first_touch'")
    shares = shares.set_index("channel")
    assert shares["change"].to_dict() == {"Display": -0.5, "Email": 0.25, "Search": 0, "(unattributed)": 0.25}
    assert shares["revenue_erased"].to_dict() == {"Display": 1, "Email": 2, "Search": 8, "(unattributed)": 4}
    assert "look worse than they are, on average over the methods: Display" in findings.answer


@pytest.mark.slow
def test_last_touch_loses_only_the_order_without_a_touch(findings):
    misallocated = findings.tables["mta_study_cookie_misallocation"].set_index("method")["misallocated"]
    assert misallocated.to_dict() == {"first_touch": 0.5, "last_touch": 0.25}


@pytest.mark.slow
def test_cookies_are_counted(findings):
    assert findings.tables["mta_study_cookie_reach"]["cookies_per_user"].tolist() == [1.5]


@pytest.mark.slow
def test_only_short_lifetime_moves_credit_in_raw_export(reference, tmp_path):
    inputs = {"events": reference / "data" / "ga4" / "ga4_events_sampled.snappy.parquet"}
    settings = {
        "format": "ga4",
        "methods": ["first_touch"],
        "cookie_lifetimes_days": [0.01, 36500],
        "deleting_share": 0.5,
    }
    tables = study(cookie_shop.create_request(tmp_path, inputs, **settings)).tables
    short_lifetime, long_lifetime = tables["mta_study_cookie_misallocation"].itertuples()
    assert short_lifetime.conversions_recorded == pytest.approx(618)
    assert short_lifetime.misallocated > 0.001
    assert long_lifetime.misallocated == pytest.approx(0, abs=1e-12)

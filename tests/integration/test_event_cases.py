"""Small click logs with known answers. Each user is one case with its own channels, so that they share a run."""

import pandas as pd
import pytest

from mta_duck import InputError
from tests.support.frames import build_click, build_order, get_credit, get_diagnostic_counts, get_time

RULES = ["first_touch", "last_touch", "linear", "time_decay"]
CASES = [
    build_click("arrow", get_time(), "Shoes > Men"),
    build_order("arrow", get_time(1)),
    build_click("twice", get_time(), "Twice"),
    build_order("twice", get_time(1), 10),
    build_order("twice", get_time(2), 30),
    build_click("expiry", get_time(0), "Expired"),
    build_click("expiry", get_time(25), "Fresh"),
    build_order("expiry", get_time(35)),
    build_click("same second", get_time(), "Same second"),
    build_order("same second", get_time(1), conversion_id="1"),
    build_order("same second", get_time(1), conversion_id="2"),
    build_click("same id", get_time(), "Same id"),
    build_order("same id", get_time(1), 10, conversion_id="1"),
    build_order("same id", get_time(2), 99, conversion_id="1"),
    build_order("late", get_time(1), 7),
    build_click("late", get_time(2), "Late"),
    build_click("midnight", get_time(hours=23, minutes=55), "Midnight"),
    build_click("midnight", get_time(1, minutes=5), "Midnight"),
    *(build_click("decay", get_time(9 - age), f"Decay {index}") for index, age in enumerate([0, 0, 6, 9])),
    build_order("decay", get_time(9), 50),
    build_click("unmarked", get_time(), "Unmarked", revenue=99.0),
    build_click("refund", get_time(), "Refund"),
    build_order("refund", get_time(1), -20),
    build_click(None, get_time(), "Nobody"),
    build_order(None, get_time(1), 3),
    build_click(" padded ", get_time(), "Padded"),
    build_order("padded", get_time(1)),
]


@pytest.fixture(scope="module")
def results(attribute):
    return attribute(events=pd.DataFrame(CASES), methods=[*RULES, "markov"])


def get_journeys(results, user):
    return results.journeys.query("user_id == @user")[["path", "conversions", "revenue"]].values.tolist()


def test_a_separator_in_a_channel_name_is_text(results):
    assert get_credit(results, "linear")["Shoes > Men"] == 1
    assert results.journeys.query("user_id == 'arrow'")["touches"].tolist() == [1]


def test_two_orders_after_one_click_are_one_converting_journey(results):
    assert get_credit(results, "last_touch")["Twice"] == 2
    assert results.touch_credits.query("user_id == 'twice' and method == 'linear'")["conversions"].tolist() == [1, 1]
    cohort = results.cohorts.set_index("channels").loc["Twice"]
    assert (cohort["converting_journeys"], cohort["conversions"], cohort["revenue"]) == (1, 2, 40)


def test_an_expired_touch_is_not_a_failure(results):
    assert get_journeys(results, "expiry") == [["Fresh", 1, 10]]
    assert "Expired" not in set(results.paths["path"])
    assert get_diagnostic_counts(results)["expired_touches"] == 1


def test_orders_are_distinguished_by_id(results):
    assert get_journeys(results, "same second") == [["Same second", 2, 20]]
    assert get_journeys(results, "same id") == [["Same id", 1, 10]]
    assert get_diagnostic_counts(results)["repeated_conversion_ids"] == 1


def test_a_click_after_the_order_gets_nothing(results):
    assert get_journeys(results, "late") == [["Late", 0, 0]]
    for method in [*RULES, "markov"]:
        assert "Late" not in get_credit(results, method)
        assert get_credit(results, method, "revenue")["(unattributed)"] == 7 + 3


def test_midnight_does_not_end_a_session(results):
    session = results.sessions.query("user_id == 'midnight'")
    assert session[["events", "ended_at"]].values.tolist() == [[2, get_time(1, minutes=5)]]


def test_time_decay(results):
    revenue = get_credit(results, "time_decay", "revenue")
    assert [revenue[f"Decay {index}"] for index in range(4)] == pytest.approx([16.88, 16.88, 9.32, 6.92], abs=0.005)


def test_every_excluded_row_is_counted(results):
    counts = get_diagnostic_counts(results)
    assert (counts["revenue_without_conversion"], counts["rows_without_user"], counts["negative_revenue"]) == (1, 2, 1)
    assert counts["conversions_with_ties"] == 1
    assert get_credit(results, "linear", "revenue")["Refund"] == -20
    assert get_journeys(results, "padded") == [["Padded", 1, 10]]
    assert results.attribution.groupby("method")["revenue"].sum().to_numpy() == pytest.approx(140)


def test_dates_follow_the_time_zone(attribute):
    timestamps = pd.to_datetime(["2026-03-01T22:55Z", "2026-03-01T23:05Z", "2026-03-01T23:10Z"])
    events = pd.DataFrame(
        [build_click("u", timestamps[0], "A"), build_click("u", timestamps[1], "A"), build_order("u", timestamps[2])]
    )
    results = attribute(events=events, methods=["linear"], timezone="Europe/Berlin")
    assert results.sessions["started_at"].tolist() == [pd.Timestamp("2026-03-01 23:55")]
    assert results.attribution_daily["date"].tolist() == [pd.Timestamp("2026-03-02")]


def test_a_table_of_conversions_and_times_without_an_offset(attribute):
    """Berlin's clocks skip an hour between the two clicks, so they are ten minutes apart."""
    events = pd.DataFrame(
        {"user_id": "u", "timestamp": pd.to_datetime(["2026-03-29 01:55", "2026-03-29 03:05"]), "channel": "A"}
    )
    orders = pd.DataFrame({"user_id": ["u"], "timestamp": pd.to_datetime(["2026-03-29T01:10Z"]), "revenue": [5.0]})
    results = attribute(events=events, conversions=orders, methods=["linear"], timezone="Europe/Berlin")
    assert get_journeys(results, "u") == [["A", 1, 5]]


def test_conversions_given_twice_are_refused(attribute):
    events = pd.DataFrame([build_click("u", get_time(), "A"), build_order("u", get_time(1))])
    with pytest.raises(InputError, match="Conversions are given twice"):
        attribute(events=events, conversions=events[["user_id", "timestamp"]])


def test_the_sources_own_sequence_and_sessions(attribute):
    events = [
        build_click("tie", get_time(), "B", sequence=1),
        build_click("tie", get_time(), "A", sequence=2),
        build_order("tie", get_time(), sequence=3),
        build_click("tie", get_time(), "C", sequence=4),
        build_click("visits", get_time(), "A", session_id="1"),
        build_click("visits", get_time(hours=2), "A", session_id="1"),
        build_click("visits", get_time(hours=2, minutes=1), "A", session_id="2"),
    ]
    results = attribute(events=pd.DataFrame(events), methods=["linear"])
    assert sorted(get_journeys(results, "tie")) == [["B > A", 1, 10], ["C", 0, 0]]
    assert results.sessions.query("user_id == 'visits'").sort_values("session_number")["events"].tolist() == [2, 1]


def test_window_exclusions_campaigns_and_spend(attribute):
    events = [
        build_click("before", get_time(0), "A", campaign="spring"),
        build_order("before", get_time(1), 1000),
        build_click("within", get_time(8), "A", campaign="spring"),
        build_click("within", get_time(9), "Internal"),
        build_click("within", get_time(10), "B", campaign="summer"),
        build_order("within", get_time(11), 100),
        build_click("after", get_time(25), "B"),
    ]
    spend = [
        ("a", 10, 10, "Spring"),
        ("A", 11, 15, "Spring"),
        ("A", 2, 500, "Spring"),
        ("B", 90, 9, ""),
        ("Radio", 12, 40, ""),
    ]
    spend = pd.DataFrame(
        [(name, get_time(day), *rest) for name, day, *rest in spend], columns=["channel", "date", "spend", "campaign"]
    )
    window = {"start_date": get_time(10).date(), "end_date": get_time(20).date()}
    results = attribute(
        events=pd.DataFrame(events), spend=spend, methods=["linear"], exclude_channels="internal", **window
    )
    assert results.journeys[["user_id", "path"]].values.tolist() == [["within", "A > B"]]
    returns = results.channel_returns.set_index("channel")
    assert returns[["spend", "roas"]].to_dict("split")["data"] == [[25, 2], [40, 0]]
    assert returns.loc["A", "cpa"] == 50
    campaigns = results.attribution_campaigns.set_index("campaign")
    assert (campaigns.loc["spring", "roas"], campaigns.loc["summer", "revenue"]) == (2, 50)
    counts = get_diagnostic_counts(results)
    assert (counts["spend_left_out"], counts["conversions_outside_window"], counts["excluded_clicks"]) == (2, 1, 1)


def test_a_chosen_conversion_event(attribute):
    rows = [("A", "view"), (None, "Sign up"), ("B", "view"), (None, "purchase")]
    events = pd.DataFrame(rows, columns=["channel", "event_name"]).assign(
        user_id="u", timestamp=[get_time(day) for day in range(4)]
    )
    assert get_credit(attribute(events=events, methods=["linear"], conversion_events="sign up"), "linear") == {"A": 1}


def test_an_anonymous_order_shares_the_stratum_of_blank_confounders(attribute):
    events = [
        build_click("buyer", get_time(), "A", plan="free"),
        build_order("buyer", get_time(1), plan="free"),
        build_click("visitor", get_time(), "A", plan="free"),
        build_order("blank", get_time(1)),
        build_order(None, get_time(1)),
    ]
    users = pd.DataFrame({"user_id": ["buyer", "visitor", "blank", "unexposed"]})
    settings = {"confounders": ["plan"], "methods": ["shapley"], "shapley_estimator": "smoothed"}
    results = attribute(events=pd.DataFrame(events), users=users, **settings)
    untouched = results.cohorts.query("channel_count == 0")
    assert untouched[["confounder_values", "journeys", "conversions"]].values.tolist() == [['[""]', 3, 2]]
    assert results.attribution["conversions"].sum() == pytest.approx(3)

"""`hawkes`, `consensus` and their tables, against a fit without SQL and against a simulated world's truth."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from mta_duck.simulate.worlds.registry import FAMILIES, simulate_world
from mta_duck.stats.hawkes import visits as hawkes_visits
from mta_duck.storage.database import WORK_SCHEMA, open_database
from tests.support.click_logs import attribute_log, build_profiles, build_sample
from tests.support.frames import assert_same_rows, build_click, build_order, build_path_table, get_credit, get_time

INTENT_CHANNELS = list(FAMILIES["intent"].intent_channels)
RECORDED = {"direct_variants": ["recorded"], "direct_variant": "recorded"}


def read_work_table(results, name):
    with open_database(results.database) as connection:
        return connection.sql(f"from {WORK_SCHEMA}.{name}").df()


@pytest.fixture(scope="module")
def log():
    return simulate_world("intent", 20_000, 0, is_randomized=False)


@pytest.fixture(scope="module")
def events(log):
    """The ids sort as text as they do as numbers, and the times keep their microseconds."""
    timestamps = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.round(log.days * 8.64e10), "us")
    return log.to_events().assign(user_id=log.users + 10**6, timestamp=timestamps)


@pytest.fixture(scope="module")
def results(attribute, log, events):
    spend = pd.DataFrame({"channel": log.channel_names, "spend": log.spend}).query("spend > 0")
    methods = ["last_touch", "shapley", "hawkes", "consensus"]
    return attribute(events=events, spend=spend, methods=methods, bootstrap=20, session_gap_minutes=0, **RECORDED)


def test_hawkes_matches_a_fit_without_sql(results, log):
    expected = dict(zip(log.channel_names, attribute_log(log), strict=False))
    actual = get_credit(results, "hawkes")
    actual.pop("(unattributed)", None)
    assert actual == pytest.approx(expected, rel=0.01)


def test_histories_and_profiles_match_enumeration(results, log):
    profiles = read_work_table(results, "mta_channel_profiles").set_index("channel").loc[list(log.channel_names)]
    expected_profiles = build_profiles(log)
    for name in ("touch", "following", "isolated", "first"):
        assert profiles[f"{name}_count"].tolist() == getattr(expected_profiles, f"{name}_counts").tolist()
    assert profiles["mean_age_days"].to_numpy() == pytest.approx(expected_profiles.mean_age_days, abs=0.05)
    assert profiles["user_count"].to_numpy() == pytest.approx(
        [len(set(log.users[log.channels == channel])) for channel in range(len(profiles))]
    )

    sample = build_sample(log)
    visits, children = sample.visits, sample.histories.visit_indexes
    channel_ids = profiles["channel_id"].to_numpy()[sample.histories.channels]
    keys = (visits.user_indexes[children] + 1, visits.ranks[children] + 1, channel_ids, sample.histories.age_bins)
    actual = read_work_table(results, "mta_hawkes_histories").itertuples(index=False)
    assert {row[:4]: row.touch_count for row in actual} == Counter(zip(*keys, strict=True))


def test_consensus_is_the_weighted_mean_of_its_models(results):
    weights = results.consensus_models.set_index("model")["weight"]
    credits = read_work_table(results, "mta_draw_credits").merge(read_work_table(results, "mta_channels"))
    members = credits.pivot_table("revenue", "channel", "method", fill_value=0)[weights.index]
    assert set(weights.index) == {"hawkes", "hawkes_redirected", "shapley", "first_touch"}
    assert get_credit(results, "consensus", "revenue") == pytest.approx(
        (members @ weights).loc[lambda x: x > 0].to_dict()
    )
    assert set(results.attribution["method"]) == {"last_touch", "shapley", "hawkes", "consensus"}


def test_intent_channels_get_no_advice_and_are_tested_first(results, log):
    evidence = results.channel_evidence.set_index("channel")
    intent = evidence.loc[INTENT_CHANNELS]
    assert set(intent["evidence"]) == {"follows_intent"}
    assert not intent["is_judgeable"].any()
    assert intent["verdict"].isna().all()
    assert set(intent["test_priority"]) == {1, 2, 3}
    assert intent["holdout_share"].between(0, 0.5, inclusive="right").all()
    assert evidence.loc[["Paid Social", "Video"], "verdict"].tolist() == ["under_rated"] * 2

    returns = results.channel_returns.query("method == 'consensus'").set_index("channel")
    true_returns = (pd.Series(log.true_revenue, log.channel_names) / returns["spend"])[returns.index]
    assert (returns.loc[INTENT_CHANNELS, "roas_low"] == 0).all()
    assert true_returns.between(returns["roas_low"], returns["roas_high"]).mean() >= 0.75
    gaps = results.last_touch_gaps.query("method == 'consensus'")
    assert gaps["gap"].between(gaps["gap_low"], gaps["gap_high"], inclusive="neither").all()


def test_effect_tables_show_the_planted_durations_and_targets(results):
    durations = results.effect_durations.set_index("channel")
    assert durations.loc[["Email", "Paid Social", "Video"], "median_days"].tolist() == pytest.approx(
        [1.5, 5, 8], rel=0.4
    )
    triggers = results.channel_triggers.pivot_table("visits_per_touch", "from_channel", "to_channel")
    assert triggers.loc["Video"].idxmax() == "Direct"
    assert triggers.sum(axis=1).to_dict() == pytest.approx(durations["visits_per_touch"].to_dict())


def test_the_sample_represents_all_users_whatever_the_row_order(attribute, events, monkeypatch):
    monkeypatch.setattr(hawkes_visits, "STRATUM_BUDGET", 6000)
    first, second = (
        attribute(events=rows, methods=["hawkes", "consensus"], threads=threads, **RECORDED)
        for rows, threads in ((events, 2), (events.sample(frac=1, random_state=0), 1))
    )
    assert_same_rows(first.attribution, second.attribution)
    profiles, touch_count = read_work_table(first, "mta_channel_profiles"), events["channel"].count()
    assert profiles["sampled_touch_count"].sum() < touch_count / 4
    assert profiles["touch_count"].sum() == pytest.approx(touch_count, rel=0.05)
    assert sum(get_credit(first, "hawkes").values()) == pytest.approx(events["conversion"].sum())


def test_an_impression_log_averages_causal_without_showing_other_members(attribute):
    rng = np.random.default_rng(0)
    rows = [build_click(user, get_time(rng.integers(20), hours=1), "ad") for user in range(1500) for _ in range(2)]
    rows += [build_order(user, get_time(rng.integers(20), hours=2)) for user in range(0, 2000, 4)]
    users = pd.DataFrame({"user_id": range(2000), "region": ["north", "south", "west", "east", "east"] * 400})
    results = attribute(events=pd.DataFrame(rows), users=users, confounders=["region"], methods=["causal", "consensus"])
    assert set(results.consensus_models["model"]) == {"causal", "shapley", "first_touch"}
    for table in (results.attribution, results.attribution_daily, results.touch_credits):
        assert table.groupby("method")["revenue"].sum().to_dict() == pytest.approx({"causal": 5000, "consensus": 5000})
    assert results.attribution["share_low"].isna().all()
    assert results.effect_durations.empty
    assert results.model_choices.empty


def test_a_path_table_of_buyers_gets_credit_but_no_verdict(attribute):
    results = attribute(paths=build_path_table(("a > b", 300, 0), ("b > a", 200, 0)), methods=["consensus"])
    assert get_credit(results, "consensus") == pytest.approx({"a": 300, "b": 200})
    assert set(results.channel_evidence["evidence"]) == {"too_little_data"}
    assert set(results.channel_evidence["reason"]) == {"no non-converting journeys to compare with"}
    assert results.channel_evidence["verdict"].isna().all()

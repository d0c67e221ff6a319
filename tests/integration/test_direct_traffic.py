"""Direct traffic through the whole pipeline."""

import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.simulate import Shop
from mta_duck.simulate.tracking import simulate_events

DIRECT_LANDING_PAGES = ["/", "/account"]
METHODS = ["linear", "markov", "probabilistic"]


@pytest.fixture(scope="module")
def events():
    """The shop's events, and three converting users with fixed journeys."""
    shop = simulate_events(Shop(), 0, 30_000)[0].to_pandas()
    clicks = [("typed", "Direct", "/"), ("typed", "Direct", "/sale"), ("lost", "Direct", "/sale"), ("lost", None, "/x")]
    fixed_rows = pd.DataFrame(
        [*clicks, ("loyal", "Direct", "/account")], columns=["user_id", "channel", "landing_page"]
    )
    fixed_rows = pd.concat(
        [
            fixed_rows.assign(conversion=False),
            fixed_rows[["user_id"]].drop_duplicates().assign(conversion=True, revenue=9),
        ]
    )
    fixed_rows["timestamp"] = pd.date_range("2026-04-01", periods=len(fixed_rows), freq="D")
    return pd.concat([shop, fixed_rows], ignore_index=True)


@pytest.fixture(scope="module")
def results(events, tmp_path_factory):
    return mta_duck.run(
        events=events.drop(columns="true_channel"),
        out=tmp_path_factory.mktemp("shop"),
        report=False,
        methods=METHODS,
        direct_landing_pages=DIRECT_LANDING_PAGES,
        covariates=["landing_page", "device", "week"],
        session_gap_minutes=0,
        imputations=4,
        bootstrap=20,
    )


def run_paths(tmp_path, rows):
    paths = pd.DataFrame(rows, columns=["path", "total_conversions", "total_null"])
    results = mta_duck.run(paths=paths, out=tmp_path, report=False, methods=METHODS, bootstrap=0)
    table = results.attribution_variants.pivot(
        index=["method", "channel"], columns="direct_variant", values="conversions"
    )
    return results, table


def test_every_variant_credits_every_conversion(results, events):
    totals = results.attribution_variants.groupby(["direct_variant", "method"])[["conversions", "revenue"]].sum()
    assert len(totals) == 4 * len(METHODS)
    assert np.allclose(totals, [events["conversion"].sum(), events["revenue"].sum()])


def test_hidden_touches_are_imputed_to_their_true_channels(results, events):
    is_unknown = (events["channel"] == "Direct") & ~events["landing_page"].isin(DIRECT_LANDING_PAGES)
    hidden = events[is_unknown]["true_channel"].value_counts()
    actual = results.hidden_traffic.set_index("channel")
    assert actual["recovered_touches"].sub(hidden, fill_value=0).abs().sum() / 2 < 0.08 * hidden.sum()
    assert set(actual.index[actual["blocker_hidden_rate"] > 0.5]) == {"Paid Social", "Display", "Affiliates"}


@pytest.mark.parametrize("table", ["attribution_daily", "touch_credits"])
def test_detail_tables_sum_to_the_headline(results, table):
    amounts = ["conversions", "revenue"]
    detail = getattr(results, table).groupby(["method", "channel"])[amounts].sum()
    headline = results.attribution.set_index(["method", "channel"])[amounts].drop(index="markov")
    assert np.allclose(detail.sub(headline, fill_value=0), 0, atol=1e-6)


def test_imputed_touches_are_marked_and_true_direct_is_never_reassigned(results):
    credits = results.touch_credits.query("method == 'linear'")
    assert (credits["is_imputed"] == (credits["campaign"] == "(imputed)")).all()
    fixed_rows = credits[credits["user_id"].isin(["typed", "lost", "loyal"])]
    assert fixed_rows.groupby(["user_id", "touch_number", "is_imputed"])[
        "conversions"
    ].sum().to_dict() == pytest.approx(
        {
            ("typed", 1, False): 0.5,
            ("typed", 2, True): 0.5,
            ("lost", 1, True): 0.5,
            ("lost", 2, True): 0.5,
            ("loyal", 1, False): 1,
        }
    )
    assert set(fixed_rows["channel"][~fixed_rows["is_imputed"]]) == {"Direct"}
    assert "(unknown)" not in set(credits["channel"])


def test_intervals_of_imputed_variants_carry_missing_information(results):
    social = results.attribution_variants.query("channel == 'Paid Social' and method == 'linear'")
    missing = social.set_index("direct_variant")["fraction_missing_information"]
    assert (missing[["mice", "imputed"]] > 0).all()
    assert (missing[["recorded", "dropped"]] == 0).all()
    assert (social["share_low"] < social["share"]).all()


def test_with_nothing_unknown_only_dropped_differs(tmp_path):
    results, table = run_paths(tmp_path, [("a > direct", 4, 5), ("b", 1, 7), ("direct", 2, 2)])
    assert table["imputed"].equals(table["recorded"])
    assert table["mice"].equals(table["recorded"])
    assert table.loc["linear", "imputed"].to_dict() == {"a": 2, "b": 1, "direct": 4}
    assert table.loc["linear", "dropped"].to_dict() == {"a": 4, "b": 1, "direct": 2}
    assert results.hidden_traffic.empty


def test_all_unknown_input_credits_unknown_with_a_diagnostic(tmp_path):
    results, table = run_paths(tmp_path, [("unknown > (not set)", 4, 5), ("unknown", 1, 7)])
    assert set(table.index.get_level_values("channel")) == {"(unknown)"}
    assert np.allclose(table, 5)
    assert results.diagnostics["advice"].str.contains("unknown", case=False).any()

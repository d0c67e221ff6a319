"""What must not change a result: row order, thread count, how the input is split, and the channels' names."""

import numpy as np
import pandas as pd
import pytest

from mta_duck.simulate import Shop
from mta_duck.simulate.tracking import simulate_events
from tests.support.frames import assert_same_rows

SETTINGS = {
    "direct_landing_pages": ["/", "/account"],
    "covariates": ["device"],
    "imputations": 3,
    "bootstrap": 20,
    "bags": 50,
}


@pytest.fixture(scope="module", params=[1, 2])
def events(request):
    events = simulate_events(Shop(seed=request.param, channel_count=6 * request.param), 0, 4000)[0].to_pandas()
    return events.drop(columns="true_channel")


@pytest.fixture(scope="module")
def tied_events(events):
    """Whole days, so that many rows of a user share a timestamp."""
    return events.assign(timestamp=events["timestamp"].dt.floor("D"))


@pytest.fixture(scope="module")
def results(attribute, tied_events):
    return attribute(events=tied_events, **SETTINGS)


def test_credit_reconciles_for_every_method_and_variant(results, tied_events):
    totals = results.attribution_variants.groupby(["direct_variant", "method"])[["conversions", "revenue"]].sum()
    assert len(totals) == 4 * 14
    assert totals.to_numpy() == pytest.approx(
        np.tile([tied_events["conversion"].sum(), tied_events["revenue"].sum()], (56, 1))
    )
    variants = results.attribution_variants
    assert ((variants["share_low"] <= variants["share"]) & (variants["share"] <= variants["share_high"])).all()


@pytest.mark.parametrize("table", ["mta_attribution_daily", "mta_touch_credits"])
def test_finer_tables_add_up_to_the_headline(results, table):
    keys, amounts = ["method", "channel"], ["conversions", "revenue"]
    expected = results.attribution.query("method != 'markov' and conversions > 0")[keys + amounts]
    assert_same_rows(results[table].groupby(keys, as_index=False)[amounts].sum(), expected)


def test_row_order_threads_and_files_change_nothing(attribute, results, tied_events, tmp_path):
    shuffled = tied_events.sample(frac=1, random_state=0)
    for part in range(3):
        shuffled[part::3].to_parquet(tmp_path / f"part{part}.parquet", index=False)
    repeated = attribute(events=tmp_path / "part*.parquet", threads=1, **SETTINGS)
    for table in [
        "attribution_variants",
        "attribution_daily",
        "touch_credits",
        "hidden_traffic",
        "sessions",
        "journeys",
        "paths",
    ]:
        assert_same_rows(results[f"mta_{table}"], repeated[f"mta_{table}"])


def test_renaming_channels_only_renames_exact_credit(attribute, events):
    names = sorted(set(events["channel"].dropna()) - {"Direct"})
    renamed = {name: f"{99 - index} {name}" for index, name in enumerate(names)}
    rules = ["first_touch", "last_touch", "last_non_direct", "linear", "position_based", "time_decay"]
    exact = {"methods": [*rules, "markov", "markov_journey", "probabilistic", "logistic"], "markov_order": 2}
    before = attribute(events=events, **exact).attribution_variants
    after = attribute(events=events.replace({"channel": renamed}), **exact).attribution_variants
    assert_same_rows(before.replace({"channel": renamed}), after, tolerance=1e-6)


def test_the_seed_changes_the_draws(attribute, results, tied_events):
    other = attribute(events=tied_events, seed=1, methods=["linear"], **SETTINGS).attribution
    both = pd.merge(results.attribution, other, on=["method", "channel"])
    assert not np.allclose(both["conversions_x"], both["conversions_y"])

"""The coverage of nominal 95% intervals, over simulated shops whose users have repeated journeys."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.config.settings import Settings
from mta_duck.methods import bagged_logistic, cohort_regression, logistic, probabilistic, shapley
from mta_duck.stats.intervals import compute_margins, compute_shares
from mta_duck.stats.resampling import Outcomes
from tests.support.cohort_tables import build_dataset
from tests.support.design_effects import query_design_effects

CONVERSION_PROBABILITIES = np.array([0.04, 0.08, 0.15, 0.25])
SETTINGS = Settings.parse({"bags": 200})
SHOP_COUNT = 60


def simulate_journeys(users, rng):
    """Each user has a fixed preferred channel and conversion propensity, and a journey can have several orders."""
    user = np.repeat(np.arange(users), rng.geometric(0.35, users))
    is_preferred = rng.integers(4, size=users)[user, None] == np.arange(4)
    is_exposed = rng.random((len(user), 4)) < np.where(is_preferred, 0.9, 0.2)
    probability = -np.expm1(is_exposed @ np.log1p(-CONVERSION_PROBABILITIES)) * rng.choice([0.4, 1.6], users)[user]
    orders = (rng.random(len(user)) < probability) * (1 + rng.poisson(0.5, len(user)))
    revenue = orders * rng.lognormal(3, 0.7, len(user))
    journeys = pd.DataFrame(
        {"user": user, "set": is_exposed @ (1 << np.arange(4)), "orders": orders, "revenue": revenue}
    )
    return journeys[journeys.set > 0]


def aggregate_journeys(journeys, **options):
    converting_groups = journeys[journeys.orders > 0].groupby("set")[["orders", "revenue"]]
    total, converting_count = journeys.groupby("set").size(), converting_groups.size()
    sets = sorted(total.index, key=lambda bits: [k for k in range(4) if bits >> k & 1])
    total, converting_count = total[sets], converting_count.reindex(sets, fill_value=0)
    names = [[name for k, name in enumerate("abcd") if bits >> k & 1] for bits in sets]
    dataset = build_dataset(
        zip(names, converting_count, total - converting_count, strict=True), is_headline=False, **options
    )
    sums, variances = (
        aggregate.reindex(sets, fill_value=0).to_numpy(float).T
        for aggregate in (converting_groups.sum(), converting_groups.var(ddof=0))
    )
    rows = dataset.paths.cohorts
    paths = replace(
        dataset.paths,
        outcomes=Outcomes(dataset.cohorts.converting_count[rows], *sums[:, rows]),
        conversions_variance=variances[0, rows],
        revenue_variance=variances[1, rows],
    )
    return replace(dataset, cohorts=replace(dataset.cohorts, conversions=sums[0], revenue=sums[1]), paths=paths)


@pytest.fixture(scope="module")
def shops():
    sampled = [simulate_journeys(2000, np.random.default_rng(seed)) for seed in range(SHOP_COUNT)]
    return [
        (aggregate_journeys(journeys, bootstrap=40, seed=(seed,)), *query_design_effects(journeys))
        for seed, journeys in enumerate(sampled)
    ]


@pytest.fixture(scope="module")
def population():
    return aggregate_journeys(simulate_journeys(1_000_000, np.random.default_rng(1000)))


@pytest.mark.parametrize("method", [probabilistic, logistic, bagged_logistic, shapley])
def test_intervals_cover_the_population_value(method, shops, population):
    (truth,) = method.fit(population, SETTINGS).credits.values()
    covered = []
    for dataset, share_effect, amount_effect in shops:
        (credit,) = method.fit(dataset, SETTINGS).credits.values()
        cases = [
            (compute_shares(credit.conversions), compute_shares(truth.conversions), share_effect),
            (credit.revenue, truth.revenue / 500, amount_effect),
        ]
        covered.append(
            [
                abs(actual[0, :4] - expected_values[0, :4])
                <= compute_margins(actual[:1, :4], actual[1:, :4] - actual[0, :4], effect).margin
                for actual, expected_values, effect in cases
            ]
        )
    share_coverage, revenue_coverage = np.mean(covered, axis=(0, 2))
    print(f"{method.__name__}: shares {share_coverage:.1%}, revenue {revenue_coverage:.1%}")
    assert 0.9 <= share_coverage < 0.995
    assert 0.9 <= revenue_coverage < 0.995


def test_design_effects_equal_the_number_of_identical_journeys_per_user():
    journeys = simulate_journeys(500, np.random.default_rng(0)).drop_duplicates("user")
    assert query_design_effects(journeys) == pytest.approx(np.ones((2, 4)))
    assert query_design_effects(pd.concat([journeys] * 3)) == pytest.approx(np.full((2, 4), 3))


@pytest.mark.parametrize("estimator", ["noisy_or", "elastic_net"])
def test_intervals_cover_a_channel_estimated_at_zero(estimator):
    sets = [[k for k in range(5) if bits >> k & 1] for bits in range(1, 32)]
    hazards, settings = np.array([0.002, 0.002, 0.002, 0.1, 0.2]), Settings.parse({"shapley_estimator": estimator})
    rates = np.array([-np.expm1(-hazards[channels].sum() - 0.02) for channels in sets])

    def estimate_weak_shares(converting_count, journeys, **options):
        dataset = build_dataset(
            zip(sets, converting_count, journeys - converting_count, strict=True), is_headline=False, **options
        )
        return compute_shares(shapley.fit(dataset, settings).credits["shapley"].conversions)[:, :3]

    truth, covered = estimate_weak_shares(1e7 * rates, 1e7)[0], []
    for seed in range(40):
        actual = estimate_weak_shares(np.random.default_rng(seed).binomial(300, rates), 300, bootstrap=30, seed=(seed,))
        covered.append(abs(actual[0] - truth) <= compute_margins(actual[:1], actual[1:] - actual[0]).margin)
    assert np.mean(covered) >= 0.92


@pytest.mark.parametrize("method", [logistic, shapley])
def test_sampled_cohorts_give_the_standard_errors_of_all_cohorts(method, monkeypatch):
    rng = np.random.default_rng(0)
    is_exposed = rng.random((30_000, 14)) < np.linspace(0.5, 0.1, 14)
    converts = rng.random(len(is_exposed)) < -np.expm1(is_exposed @ np.log1p(-rng.uniform(0.02, 0.1, 14)))
    rows = [
        (np.flatnonzero(row).tolist(), is_converting, not is_converting)
        for row, is_converting in zip(is_exposed, converts, strict=True)
    ]
    dataset, actual = build_dataset(rows, bootstrap=20, is_headline=False), []
    for coalitions in (np.inf, 5e4):
        monkeypatch.setattr(cohort_regression, "MAX_COALITIONS_PER_REPLICATE", coalitions)
        (credit,) = method.fit(dataset, SETTINGS).credits.values()
        actual.append((credit.conversions[0, :14], credit.conversions[1:, :14].std(axis=0)))
    (estimate, errors), (sampled_estimate, sampled_errors) = actual
    assert sampled_estimate == pytest.approx(estimate, rel=1e-12)
    assert sampled_errors != pytest.approx(errors, rel=1e-6)
    assert sampled_errors == pytest.approx(errors, rel=0.1)


def test_a_run_covers_the_population_shares_of_the_rules_and_markov(tmp_path):
    """One run contains every shop, each with channels of its own, so that the design effects are the pipeline's."""
    journeys = simulate_journeys(SHOP_COUNT * 500, np.random.default_rng(0)).reset_index()
    start = pd.Timestamp("2026-01-01") + pd.to_timedelta(journeys.groupby("user").cumcount() * 40, unit="D")
    rows = pd.DataFrame({"user_id": journeys.user, "timestamp": start})
    shop = (journeys.user % SHOP_COUNT).astype(str)
    clicks = [
        rows.assign(timestamp=start + pd.Timedelta(hours=k), channel=name + shop, conversion=0)[
            journeys.set & 1 << k > 0
        ]
        for k, name in enumerate("abcd")
    ]
    orders = [
        rows.assign(timestamp=start + pd.Timedelta(hours=5 + k), conversion=1)[journeys.orders > k]
        for k in range(journeys.orders.max())
    ]
    options = {"methods": ["last_touch", "linear", "markov", "markov_journey"], "report": False}
    actual = mta_duck.run(events=pd.concat(clicks + orders), out=tmp_path / "shops", **options).attribution

    population_journeys = simulate_journeys(1_000_000, np.random.default_rng(1000)).assign(
        is_converting=lambda frame: frame.orders > 0
    )
    totals = population_journeys.groupby("set").is_converting.agg(["sum", "size"])
    paths = [">".join(name for k, name in enumerate("abcd") if bits >> k & 1) for bits in totals.index]
    table = pd.DataFrame(
        {"path": paths, "total_conversions": totals["sum"], "total_null": totals["size"] - totals["sum"]}
    )
    truth = mta_duck.run(paths=table, out=tmp_path / "all", bootstrap=0, **options).attribution
    expected = (
        truth.set_index(["method", "channel"]).share[list(zip(actual.method, actual.channel.str[0], strict=True))]
        / SHOP_COUNT
    )
    coverage = ((actual.share_low <= expected.to_numpy()) & (expected.to_numpy() <= actual.share_high)).groupby(
        actual.method
    )
    print(coverage.mean().to_dict())
    assert coverage.mean().between(0.9, 0.995).all()

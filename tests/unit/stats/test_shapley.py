"""Shapley values against brute force and the axioms."""

import itertools

import numpy as np
import pytest
from scipy.special import expit

from mta_duck.config.settings import Settings
from mta_duck.methods import shapley
from mta_duck.methods.cohort_regression import CohortRegression
from mta_duck.stats.estimators import Estimator
from mta_duck.stats.games import CohortGames, PlayerOrderings
from mta_duck.stats.shapley import Permutations, get_all_subsets, sample_permutations
from tests.support.cohort_tables import build_dataset, get_conversions_by_channel


def compute_by_brute_force(players, get_value):
    gains, orders = dict.fromkeys(players, 0.0), list(itertools.permutations(players))
    for order in orders:
        for index, player in enumerate(order):
            gains[player] += (get_value(frozenset(order[: index + 1])) - get_value(frozenset(order[:index]))) / len(
                orders
            )
    return gains


def compute_shapley_values(scheme, players, values):
    """Return the Shapley values of one game whose values are listed by bitmask."""
    return scheme.compute_shapley_values(values[scheme.sum_by_coalition(1 << np.arange(players)[None])])[0]


@pytest.mark.parametrize("players", range(1, 7))
def test_both_schemes_equal_brute_force(players):
    values = np.random.default_rng(players).normal(size=1 << players)
    expected = list(
        compute_by_brute_force(range(players), lambda group: values[sum(1 << player for player in group)]).values()
    )
    every_order = Permutations(np.array(list(itertools.permutations(range(players)))))
    assert compute_shapley_values(get_all_subsets(players), players, values) == pytest.approx(expected)
    assert compute_shapley_values(every_order, players, values) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_shapley_axioms_hold(seed):
    rng, scheme, masks = np.random.default_rng(seed), get_all_subsets(6), np.arange(64)
    first, second = rng.normal(size=(2, 64))
    shares = compute_shapley_values(scheme, 6, first)
    assert shares.sum() == pytest.approx(first[-1] - first[0])
    assert compute_shapley_values(scheme, 6, first + 2 * second) == pytest.approx(
        shares + 2 * compute_shapley_values(scheme, 6, second)
    )
    assert compute_shapley_values(scheme, 6, first[masks & ~4])[2] == pytest.approx(0)
    swapped = (masks & ~3) | ((masks & 1) << 1) | ((masks & 2) >> 1)
    symmetric = compute_shapley_values(scheme, 6, first + first[swapped])
    assert symmetric[0] == pytest.approx(symmetric[1])


def test_sampled_orders_are_efficient_and_close_to_exact():
    rng, players = np.random.default_rng(0), 14
    values = expit(-2 + get_all_subsets(players).sum_by_coalition(rng.exponential(0.2, (1, players)))[0])
    values[0] = 0
    sampled, exact = (
        compute_shapley_values(scheme, players, values)
        for scheme in (sample_permutations(players, rng), get_all_subsets(players))
    )
    assert sampled.sum() == pytest.approx(values[-1])
    assert np.abs(sampled - exact).sum() / 2 < 0.02 * values[-1]


@pytest.mark.parametrize("unexposed", [False, True])
def test_a_cohort_game_equals_brute_force_on_its_subsets_rates(unexposed):
    rng = np.random.default_rng(0)
    groups = [group for size in range(1 - unexposed, 5) for group in itertools.combinations("abcd", size)]
    rates = {frozenset(group): 0.1 * len(group) + rng.uniform(0.01, 0.05) for group in groups}
    dataset = build_dataset([(sorted(group), 1e8 * rate, 1e8 * (1 - rate)) for group, rate in rates.items()])
    expected = dict.fromkeys([*"abcd", "(baseline)", "(unattributed)"], 0.0)
    for group in rates:
        expected["(baseline)"] += 1e8 * rates.get(frozenset(), 0)
        for channel, gain in compute_by_brute_force(group, lambda subset: rates.get(subset, 0)).items():
            expected[channel] += 1e8 * gain
    assert get_conversions_by_channel(shapley.fit(dataset, Settings.parse()), dataset) == pytest.approx(
        expected, rel=1e-5
    )


def test_confounders_are_one_more_player_without_unexposed_users():
    rates = {("a", 0): 0.1, ("b", 0): 0.2, ("ab", 0): 0.25, ("a", 1): 0.3, ("b", 1): 0.5, ("ab", 1): 0.7}
    regression = CohortRegression(
        build_dataset([(path, 1e8 * p, 1e8 * (1 - p), stratum) for (path, stratum), p in rates.items()])
    )
    design, model = regression.design, Estimator("logistic", smoothing=1.0).fit(regression.design, regression.trials)
    confounder_effect = np.diff(expit(model.parameters[0] + np.array([0, model.parameters[-1]])))[0]

    def get_value(group):
        channels = "".join(sorted(group - {"w"}))
        return rates[channels, int("w" in group)] if channels else confounder_effect * ("w" in group)

    pair_cohorts = np.flatnonzero((design.sizes == 2) & (design.strata == 1))
    payoffs = CohortGames(
        design, regression.trials, PlayerOrderings.from_cohorts(design, pair_cohorts), False, np.random.default_rng(0)
    ).compute_payoffs(model)
    actual = [*payoffs.channels[design.sets.get_value_indexes(pair_cohorts)], *payoffs.baseline[pair_cohorts]]
    assert actual == pytest.approx(list(compute_by_brute_force("abw", get_value).values()), rel=1e-5)


def test_observed_orderings_give_an_interaction_to_the_later_channel():
    rows = [("a", 1, 1e7), ("b", 1, 1e7), ("aba", 3e6, 3e6), ("ba", 1e6, 1e6)]
    dataset = build_dataset(rows, bootstrap=10)
    uniform = get_conversions_by_channel(shapley.fit(dataset, Settings.parse()), dataset)
    observed = get_conversions_by_channel(
        shapley.fit(dataset, Settings.parse({"shapley_orderings": "observed"})), dataset
    )
    assert (uniform["a"], uniform["b"]) == pytest.approx((2e6, 2e6), rel=1e-3)
    assert (observed["a"], observed["b"]) == pytest.approx((1e6, 3e6), rel=1e-3)


def test_credit_is_allocated_in_a_cohort_of_100_channels():
    names = [f"c{number}" for number in range(100)]
    dataset = build_dataset([(names, 10, 10), *(([name], 2, 20) for name in names)])
    credit = get_conversions_by_channel(shapley.fit(dataset, Settings.parse()), dataset)
    assert [credit[name] for name in names] == pytest.approx([2.1] * 100, rel=0.02)

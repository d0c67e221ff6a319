"""The four cohort methods on reference data, planted truth and edge cases."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mta_duck.config.settings import Settings
from mta_duck.methods import bagged_logistic, logistic, probabilistic, shapley
from tests.support.cohort_tables import build_dataset, get_conversions_by_channel, get_statistic, load_thesis_dataset

MODEL_BASED_METHODS = [logistic, bagged_logistic, shapley]
METHODS = [probabilistic, *MODEL_BASED_METHODS]
SETTINGS = Settings.parse({"bags": 100})
WELL_CONDITIONED = [
    ("a", 100, 900),
    ("b", 300, 700),
    ("ab", 400, 600),
    ("c", 20, 980),
    ("ac", 110, 890),
    ("bc", 310, 690),
]
EDGE_CASES = {
    "a channel that always converts": [*WELL_CONDITIONED, ("d", 50, 0), ("ad", 5, 0)],
    "a channel that never converts": [*WELL_CONDITIONED, ("d", 0, 50000)],
    "complete separation": [("a", 1000, 0), ("b", 0, 1000)],
    "collinear channels": [*WELL_CONDITIONED, ("de", 30, 70), ("ade", 40, 60)],
    "collinear channels with huge counts": [("a", 1e11, 9e11), ("de", 3e11, 7e11), ("ade", 4e11, 6e11)],
    "a channel in every journey": [("a", 10, 90), ("ab", 30, 70)],
    "a channel seen once, converting": [*WELL_CONDITIONED, ("ad", 1, 0)],
    "a channel seen once, not converting": [*WELL_CONDITIONED, ("ad", 0, 1)],
    "one channel": [("a", 3, 7)],
    "two journeys": [("a", 1, 0), ("b", 0, 1)],
    "fractional counts": [("a", 0.5, 1.2), ("ab", 1.9, 0.1), ("b", 0.01, 0.02)],
    "rare conversions": [("a", 2, 5e6), ("b", 0, 5e6), ("ab", 1, 1e6)],
    "unexposed users who never convert": [*WELL_CONDITIONED, ("", 0, 1e5)],
    "a confounder that equals a channel": [("a", 10, 90, 0), ("b", 30, 70, 1)],
    "a stratum without exposure": [*WELL_CONDITIONED, ("", 5, 100, 1)],
}


def get_checks(fit):
    return {diagnostic.check for diagnostic in fit.diagnostics}


@pytest.fixture(scope="module")
def thesis(reference):
    return load_thesis_dataset(reference)


def test_probabilistic_matches_the_reference(thesis, reference):
    expected = pd.read_csv(reference / "reference/probabilistic.csv", index_col="channel")
    fit = probabilistic.fit(thesis, SETTINGS)
    for name in ("score", "score_unseen_as_zero"):
        assert get_statistic(fit, name).value.to_dict() == pytest.approx(expected[name].to_dict(), abs=1e-9)
    assert [get_conversions_by_channel(fit, thesis)[name] for name in expected.index] == pytest.approx(
        expected.conversions, abs=1e-6
    )


def test_logistic_matches_the_reference(thesis, reference):
    expected = pd.read_csv(reference / "reference/logistic.csv", index_col="term")
    actual = get_statistic(logistic.fit(thesis, SETTINGS), "coefficient")
    assert actual.loc[expected.index].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-8)


def test_logistic_coefficient_table_matches_statsmodels():
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    predictors = [[1.0, *(channel in path for channel in "abc")] for path, *_ in WELL_CONDITIONED]
    expected = GLM(np.array([row[1:] for row in WELL_CONDITIONED]), np.array(predictors), Binomial()).fit(tol=1e-13)
    actual = get_statistic(logistic.fit(build_dataset(WELL_CONDITIONED), SETTINGS), "coefficient")
    assert actual.to_numpy() == pytest.approx(np.column_stack([expected.params, expected.bse]), abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
def test_weak_signal_is_raised_on_the_thesis_data(method, thesis):
    assert "weak_signal" in get_checks(method.fit(thesis, SETTINGS))


@pytest.mark.parametrize("method", METHODS)
def test_weak_signal_requires_an_insignificant_or_small_effect(method):
    assert not get_checks(method.fit(build_dataset(WELL_CONDITIONED), SETTINGS))
    assert "weak_signal" in get_checks(method.fit(build_dataset([("a", 2, 8), ("b", 4, 6)]), SETTINGS))
    only_confounded = [("a", 900, 8100, 0), ("b", 100, 900, 0), ("a", 500, 500, 1), ("b", 4500, 4500, 1)]
    assert "weak_signal" in get_checks(method.fit(build_dataset(only_confounded), SETTINGS))


@pytest.mark.parametrize("rows", EDGE_CASES.values(), ids=EDGE_CASES)
@pytest.mark.parametrize("method", [*METHODS, "elastic_net", "noisy_or", "smoothed"])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_edge_cases_give_finite_credit_that_sums_to_conversions(method, rows):
    dataset = build_dataset(rows, bootstrap=10)
    fit = shapley.fit(dataset, Settings.parse({"shapley_estimator": method})) if method not in METHODS else None
    fit = fit or method.fit(dataset, SETTINGS)
    (credit,) = fit.credits.values()
    assert (credit.conversions >= 0).all()
    assert credit.conversions[0].sum() == pytest.approx(sum(row[1] for row in rows))
    for channel in dataset.channels:
        assert get_conversions_by_channel(fit, dataset)[channel] <= sum(row[1] for row in rows if channel in row[0]) * (
            1 + 1e-9
        )
    for statistic in fit.statistics:
        assert (np.abs(statistic.values) < 30).all()
        assert statistic.std_errors is None or (statistic.std_errors < 30).all()


@pytest.mark.parametrize(("case", "terms"), [("a channel that always converts", "d"), ("collinear channels", "d, e")])
def test_unidentified_terms_are_named(case, terms):
    (diagnostic,) = logistic.fit(build_dataset(EDGE_CASES[case]), SETTINGS).diagnostics
    assert (diagnostic.check, diagnostic.example) == ("unidentified_terms", terms)


@pytest.mark.parametrize("method", [probabilistic, logistic, shapley])
def test_collinear_channels_share_equally(method):
    dataset = build_dataset(EDGE_CASES["collinear channels"])
    credit = get_conversions_by_channel(method.fit(dataset, SETTINGS), dataset)
    assert credit["d"] == pytest.approx(credit["e"], rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rows", [[("a", 5, 0), ("ab", 2, 0)], [("a", 0, 5), ("", 3, 0)], [("", 3, 4)]])
def test_one_outcome_alone_is_skipped_with_a_diagnostic(method, rows):
    fit = method.fit(build_dataset(rows), SETTINGS)
    assert not fit.credits
    assert "was skipped" in fit.diagnostics[0].advice


@pytest.mark.parametrize("method", METHODS)
def test_conversions_without_a_touch_change_no_channel(method):
    plain, padded = build_dataset(WELL_CONDITIONED), build_dataset([*WELL_CONDITIONED, ("", 1000, 0)])
    expected = get_conversions_by_channel(method.fit(plain, SETTINGS), plain) | {"(unattributed)": 1000}
    assert get_conversions_by_channel(method.fit(padded, SETTINGS), padded) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("method", MODEL_BASED_METHODS)
def test_channel_that_doubles_both_strata_gets_half_the_credit(method):
    rows = [("", 1e4, 99e4, 0), ("a", 2e3, 98e3, 0), ("", 1e4, 9e4, 1), ("a", 2e5, 8e5, 1)]
    dataset = build_dataset(rows)
    credit = get_conversions_by_channel(method.fit(dataset, SETTINGS), dataset)
    # One odds ratio cannot double both rates, so the logistic models come close and Shapley's estimator is exact.
    assert credit["a"] == pytest.approx(101e3, rel=0.005 if method is shapley else 0.05)
    assert credit["(baseline)"] == pytest.approx(222e3 - credit["a"])


@pytest.mark.parametrize("method", MODEL_BASED_METHODS)
def test_the_baseline_is_the_rate_of_the_unexposed(method):
    paths = ["".join(letters) for letters in itertools.product(*(("", channel) for channel in "abcd"))]
    odds = {path: 0.05 * 1.6 ** len(path) for path in paths}
    dataset = build_dataset([(path, 1e5 * ratio / (1 + ratio), 1e5 / (1 + ratio)) for path, ratio in odds.items()])
    assert get_conversions_by_channel(method.fit(dataset, SETTINGS), dataset)["(baseline)"] == pytest.approx(
        16e5 * 0.05 / 1.05, rel=0.03
    )


def test_confounder_without_effect_gets_no_credit_and_warns_rough_baseline():
    dataset = build_dataset(
        [
            (path, 100 * converting_count, 100 * non_converting_count, stratum)
            for path, converting_count, non_converting_count in WELL_CONDITIONED
            for stratum in (0, 1)
        ]
    )
    fit = logistic.fit(dataset, SETTINGS)
    assert get_conversions_by_channel(fit, dataset)["(baseline)"] == pytest.approx(0, abs=1e-3)
    assert get_checks(fit) == {"rough_baseline"}


@pytest.mark.parametrize("method", METHODS)
def test_warm_start_from_other_channels_does_not_change_credit(method):
    settings = Settings.parse({"shapley_estimator": "noisy_or"})
    warm_start = method.fit(build_dataset([*WELL_CONDITIONED[:3], ("z", 5, 50)]), settings).warm_start
    dataset = build_dataset(WELL_CONDITIONED, is_headline=False)
    expected = get_conversions_by_channel(method.fit(dataset, settings), dataset)
    assert get_conversions_by_channel(method.fit(dataset, settings, warm_start), dataset) == pytest.approx(
        expected, rel=1e-3
    )


def test_later_imputations_reuse_the_bags_accurately():
    warm_start = bagged_logistic.fit(build_dataset(WELL_CONDITIONED, draws=2), Settings.parse()).warm_start
    dataset = build_dataset(
        [
            (path, converting_count + 8 * ("a" in path), non_converting_count)
            for path, converting_count, non_converting_count in WELL_CONDITIONED
        ],
        draws=2,
    )
    reused, fresh = (
        get_statistic(bagged_logistic.fit(dataset, Settings.parse(), start), "coefficient")
        for start in (warm_start, None)
    )
    assert (abs(reused.value - fresh.value) < 0.25 * fresh.std_error).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_channel_in_no_cohort_is_ignored(method):
    dataset = build_dataset(WELL_CONDITIONED)
    extended = replace(dataset, channels=(*dataset.channels, "unused"))
    fit = method.fit(extended, SETTINGS)
    assert get_conversions_by_channel(fit, extended) == get_conversions_by_channel(
        method.fit(dataset, SETTINGS), dataset
    ) | {"unused": 0}
    assert not any("unused" in statistic.terms for statistic in fit.statistics)


@pytest.mark.parametrize("method", MODEL_BASED_METHODS)
@pytest.mark.parametrize(
    "arms",
    [
        {"m": (267, 21040), "w": (189, 21198)},  # Kevin Hillstrom's 2008 MineThatData email experiment
        {"a": (900, 20000), "b": (500, 20000), "c": (250, 20000), "d": (180, 20000), "e": (700, 40000)},
    ],
)
def test_credit_matches_a_randomised_experiment(method, arms):
    control_count, control_size = 122, 122 + 21184
    rows = [("", control_count, control_size - control_count), *((name, *counts) for name, counts in arms.items())]
    dataset = build_dataset(rows)
    actual = get_conversions_by_channel(method.fit(dataset, Settings.parse()), dataset)
    for name, (converting_count, non_converting_count) in arms.items():
        scale = (converting_count + non_converting_count) / control_size
        std_error = np.sqrt(converting_count + scale**2 * control_count)
        assert actual[name] == pytest.approx(converting_count - scale * control_count, abs=std_error)

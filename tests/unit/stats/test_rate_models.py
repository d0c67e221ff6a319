"""The fits on counts against fits on rows, planted parameters and optimality conditions."""

import itertools

import numpy as np
import pytest
from scipy.special import expit

from mta_duck.stats import sparse_gram
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.bagging import compute_linear_part, draw_bags, fit_remainder
from mta_duck.stats.design import Design, Trials
from mta_duck.stats.estimators import cross_validate, select_estimator
from mta_duck.stats.logistic import Penalty, fit_logistic, fit_unpenalised
from mta_duck.stats.noisy_or import fit_noisy_or
from mta_duck.stats.quadratic import solve_lasso_step
from mta_duck.stats.sampling import draw_counts, draw_sampling_weights, split_folds
from mta_duck.stats.stability import compute_auc


def build_full_design(channels, strata=1):
    sets = [group for size in range(channels + 1) for group in itertools.combinations(range(channels), size)]
    return Design(Ragged.from_rows(sets * strata), channels, np.repeat(range(strata), len(sets)), np.eye(strata)[:, 1:])


def draw_binomial_trials(probability, journeys, seed=0):
    converting_count = np.random.default_rng(seed).binomial(journeys, probability).astype(float)
    return Trials(converting_count, journeys - converting_count)


def simulate_correlated_cohorts(channels=4, scale=300):
    design = build_full_design(channels)
    journeys = scale * (1 + (design.sizes - channels // 2) ** 2)
    return design, draw_binomial_trials(expit(-2 + design.sum_by_set(np.linspace(-0.3, 1, channels))), journeys)


@pytest.mark.parametrize("channels", [5, 60])  # a dense and a sparse matrix
def test_unpenalised_fit_equals_statsmodels_on_rows(channels):
    from statsmodels.discrete.discrete_model import Logit

    rng = np.random.default_rng(0)
    flags, strata = rng.random((3000, channels)) < 2 / channels, rng.integers(2, size=3000)
    converts = (rng.random(3000) < expit(flags @ rng.normal(0, 0.3, channels) + strata - 1)).astype(float)
    design = Design(Ragged.from_rows(map(np.flatnonzero, flags)), channels, strata, np.eye(2)[:, 1:])
    merged_design, rows = design.select_channels(np.arange(channels))
    model, is_unidentified = fit_unpenalised(merged_design, Trials(converts, 1 - converts).merge_rows(rows))
    expected = Logit(converts, np.column_stack([np.ones(3000), flags, strata])).fit(disp=False)
    assert not is_unidentified.any()
    assert model.parameters == pytest.approx(expected.params, abs=1e-8)
    assert model.update_information().std_errors == pytest.approx(expected.bse, rel=1e-8)
    assert model.compute_marginal_effects(Trials(converts, 1 - converts).merge_rows(rows))[1:] == pytest.approx(
        expected.get_margeff().margeff, abs=1e-8
    )


def test_elastic_net_meets_its_optimality_conditions():
    design, trials = simulate_correlated_cohorts(6, scale=10)
    penalty = Penalty.create_elastic_net(design, 25)
    model = fit_logistic(design, trials, penalty)
    gradient = (
        trials.converting_count - trials.journeys * model.fitted
    ) @ design.matrix - penalty.ridge * model.parameters
    is_zero = np.abs(model.parameters) < 1e-9
    assert 0 < is_zero.sum() < 6
    assert (np.abs(gradient[is_zero]) <= 25).all()
    assert gradient[~is_zero] == pytest.approx((penalty.lasso * np.sign(model.parameters))[~is_zero], abs=1e-4)


def test_noisy_or_recovers_planted_parameters():
    design, hazards = build_full_design(4, strata=2), np.array([0.02, 0.05, 0.0, 0.1])
    hazard = 0.01 * 4.0**design.strata + 2.0**design.strata * design.sum_by_set(hazards)
    probability = -np.expm1(-hazard) * 0.9**design.sizes
    model = fit_noisy_or(design, Trials(1e8 * probability, 1e8 * (1 - probability)))
    assert model.parameters == pytest.approx([0.01, *hazards, np.log(4), np.log(2), -np.log(0.9)], abs=1e-4)


@pytest.mark.parametrize("fit", [fit_noisy_or, lambda design, trials: fit_unpenalised(design, trials)[0]])
def test_one_step_is_close_to_a_refit(fit):
    design = build_full_design(4)
    probability = -np.expm1(-0.02 - design.sum_by_set(np.array([0.02, 0.05, 0.01, 0.1]))) * 0.85**design.sizes
    model = fit(design, draw_binomial_trials(probability, 20000))
    other = draw_binomial_trials(probability, 20000, seed=1)
    refitted = fit(design, other).predict_probability(design)
    error = model.reweight(other).predict_probability(design) - refitted
    assert np.abs(error).max() < 0.1 * np.abs(model.predict_probability(design) - refitted).max()


@pytest.mark.parametrize("truth", ["logistic", "noisy_or", "smoothed"])
def test_cross_validation_selects_the_planted_family(truth):
    design, effects = build_full_design(6), np.array([0.1, 0.3, 0.6, 0.9, 1.2, 1.5])
    probability = {
        "logistic": expit(-4 + design.sum_by_set(effects)),
        "noisy_or": -np.expm1(-design.sum_by_set(effects / 20)) * 0.9**design.sizes,
        "smoothed": np.random.default_rng(0).uniform(0.05, 0.3, len(design)),
    }[truth]
    candidates = cross_validate(design, draw_binomial_trials(probability, 5000), np.random.default_rng(0))
    selected = select_estimator(candidates, "auto")
    assert list(candidates) == ["logistic", "elastic_net", "noisy_or", "smoothed"]
    if truth == "smoothed":
        assert selected.smoothing <= 64
    else:
        assert (selected.family == "noisy_or") == (truth == "noisy_or")
        assert (selected.smoothing or 1024) == 1024


def fit_bagged(design, trials, bag_count, fitted_count, journey_share=0.5, has_unexposed=False):
    rng = np.random.default_rng(0)
    bags = draw_bags(design, bag_count, journey_share, 0.5, rng, has_unexposed)
    linear = compute_linear_part(bags, fit_logistic(design, trials, Penalty.create_weak_prior(design)))
    return bags, linear.coefficients + fit_remainder(bags, trials, linear, fitted_count, rng)


def test_bagging_equals_algorithm_1_on_rows():
    from statsmodels.discrete.discrete_model import Logit

    design, trials = simulate_correlated_cohorts()
    bags, coefficients = fit_bagged(design, trials, 12, 12, journey_share=1)
    counts = np.concatenate([trials.converting_count, trials.non_converting_count]).astype(int)
    rows, converts = np.repeat(np.tile(design.matrix, (2, 1)), counts, axis=0), np.repeat([1] * 16 + [0] * 16, counts)
    expected = np.full((12, design.term_count), np.nan)
    for bag, terms in enumerate(bags.terms):
        expected[bag, terms] = Logit(converts, rows[:, terms]).fit(disp=False).params
    assert coefficients == pytest.approx(np.nanmean(expected, axis=0), abs=1e-3)


@pytest.mark.parametrize("channels", [6, 13])  # bags in batches, and one at a time
def test_pooled_term_counts_the_excluded_channels(channels):
    import statsmodels.api as sm

    design, trials = simulate_correlated_cohorts(channels, scale=20)
    bags, coefficients = fit_bagged(design, trials, 12, 12, journey_share=1, has_unexposed=True)
    outcomes = np.column_stack([trials.converting_count, trials.non_converting_count])[trials.journeys > 0]
    matrix, expected = design.matrix[trials.journeys > 0], np.full((12, design.term_count), np.nan)
    for bag, terms in enumerate(bags.terms):
        columns = np.column_stack([matrix[:, terms], np.delete(matrix, terms, axis=1).sum(axis=1)])
        expected[bag, terms] = sm.GLM(outcomes, columns, sm.families.Binomial()).fit().params[:-1]
    assert coefficients == pytest.approx(np.nanmean(expected, axis=0), abs=1e-3)
    linear = compute_linear_part(bags, model := fit_logistic(design, trials, Penalty.create_weak_prior(design)))
    assert linear.response @ model.parameters == pytest.approx(linear.coefficients)


def test_sparse_gram_has_the_products_of_a_count_term():
    rng = np.random.default_rng(0)
    sets = Ragged.from_rows(np.sort(rng.choice(80, 3, replace=False)) for _ in range(200))
    design = Design(sets, 80, np.zeros(200, int), np.zeros((1, 0)))
    merged, _ = design.select_channels(np.arange(40), design.sum_by_set(np.repeat([0.0, 1], 40)))
    matrix, weights = merged.matrix.toarray(), rng.random(len(merged))
    assert matrix[:, -1].max() == 3
    assert merged.compute_gram(weights) == pytest.approx(matrix.T * weights @ matrix)


@pytest.mark.parametrize("has_unexposed", [False, True])
@pytest.mark.parametrize("channels", [6, 13])
def test_subset_of_fitted_bags_approximates_all_bags(channels, has_unexposed):
    design, trials = simulate_correlated_cohorts(channels, scale=2 if channels > 6 else 20)
    assert fit_bagged(design, trials, 300, 32, 0.5, has_unexposed)[1][1:] == pytest.approx(
        fit_bagged(design, trials, 300, 300, 0.5, has_unexposed)[1][1:], abs=0.03
    )


@pytest.mark.parametrize("counts", [[40, 0, 60], [40.5, 0, 59.5], [4e9, 0, 6e9]])
def test_draws_of_counts_behave_like_sampling_without_replacement(counts):
    counts = np.array(counts, float)
    draws = draw_counts(counts, 0.25, 4000, np.random.default_rng(0))
    assert ((draws >= 0) & (draws <= counts)).all()
    assert draws.mean(axis=0) == pytest.approx(counts / 4, rel=0.02)
    expected = 0.25 * 0.75 * counts[0] * counts[2] / counts.sum() / (counts.sum() / 4) ** 2
    assert (draws[:, 0] / draws.sum(axis=1)).var() == pytest.approx(expected, rel=0.15)


def test_folds_partition_the_journeys():
    trials = simulate_correlated_cohorts()[1]
    folds = split_folds(trials, 5, np.random.default_rng(0))
    assert np.array_equal(sum(fold.converting_count for fold in folds), trials.converting_count)
    assert np.array_equal(sum(fold.non_converting_count for fold in folds), trials.non_converting_count)


def test_auc_counts_ties_as_half():
    trials = Trials(np.array([1.0, 2, 1]), np.array([3.0, 1, 0]))
    assert compute_auc(np.array([0.1, 0.5, 0.5]), trials) == pytest.approx((1.5 + 3 * 3.5) / 16)


@pytest.mark.parametrize("seed", range(20))
def test_a_lasso_step_is_optimal_among_strongly_correlated_terms(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 12)) + 0.1 * rng.normal(size=(40, 12))
    curvature, score, current = rows.T @ rows, 5 * rng.normal(size=12), rng.normal(size=12)
    penalty = rng.uniform(0, 8, 12) * (np.arange(12) > 0)
    step = solve_lasso_step(curvature, score, current, penalty)
    gradient, is_zero = score - curvature @ step, np.abs(current + step) < 1e-12
    assert gradient[~is_zero] == pytest.approx((penalty * np.sign(current + step))[~is_zero], abs=1e-5)
    assert (np.abs(gradient[is_zero]) <= penalty[is_zero] + 1e-5).all()


def test_sparse_gram_matches_dense_product_with_cached_and_uncached_chunks(monkeypatch):
    monkeypatch.setattr(sparse_gram, "_PAIRS_PER_CHUNK", 50)
    monkeypatch.setattr(sparse_gram, "_MAX_CACHED_PAIRS", 200)
    rng = np.random.default_rng(0)
    flags, weights = rng.random((300, 15)) < rng.random((300, 1)), rng.random(300)
    column_pairs = sparse_gram.ColumnPairs(Ragged.from_rows(rng.permutation(np.flatnonzero(row)) for row in flags), 15)
    assert column_pairs.compute_gram(weights) == pytest.approx((flags.T * weights) @ flags)


def test_sampling_weights_meet_the_budget_and_are_unbiased():
    rng = np.random.default_rng(0)
    values, costs = rng.lognormal(size=2000), 2.0 ** rng.integers(1, 12, 2000)
    weights = np.array([draw_sampling_weights(values, costs, costs.sum() / 10, rng) for _ in range(300)])
    assert ((weights > 0) @ costs).mean() == pytest.approx(costs.sum() / 10, rel=0.02)
    assert (weights @ values).mean() == pytest.approx(values.sum(), rel=0.005)

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mta_duck.planning.experiments import (
    Experiments,
    estimate_channel_effects,
    find_contradictions,
    find_overlaps,
    update_model_weights,
    widen_variances,
)
from tests.support.click_logs import build_flags


def build_experiments(*rows):
    """A row is (channel, start day, end day, effect, standard error, credit by model)."""
    *columns, credits = map(np.array, zip(*rows, strict=True))
    return Experiments(*columns, credits.T.astype(float), np.ones(len(rows)))


def test_channel_posterior_matches_numerical_integration():
    experiments = build_experiments((1, 0, 40, 30, 20, [100]), (1, 40, 90, 90, 30, [200]))
    ratios = np.linspace(-3, 5, 8001)
    deviations = np.sqrt(widen_variances(experiments, 90))
    density = stats.norm.pdf(ratios, 1, 0.7) * stats.norm.pdf([30, 90], np.outer(ratios, [100, 200]), deviations).prod(
        1
    )
    effects = estimate_channel_effects(experiments, np.ones(1), build_flags(3), 90)
    assert effects.ratios == pytest.approx([1, np.average(ratios, weights=density), 1])
    assert effects.deviations == pytest.approx([0, np.sqrt(np.cov(ratios, aweights=density, ddof=0)), 0])


def test_joint_posterior_matches_gaussian_conditioning():
    loadings, errors, measured = np.array([0, 1, 0.5, 0.8]), np.array([0.2, 0.4]), np.array([2.0, 1.5])
    experiments = build_experiments((1, 0, 90, 200, 20, [100]), (2, 0, 90, 150, 40, [100]))
    covariance = 0.6**2 * np.outer(loadings, loadings)
    np.fill_diagonal(covariance, 0.7**2)
    gain = covariance[:, 1:3] @ np.linalg.inv(covariance[1:3, 1:3] + np.diag(errors**2))
    flags = replace(build_flags(4), redirected_shares=1 - loadings)
    effects = estimate_channel_effects(experiments, np.ones(1), flags, 90)
    assert effects.ratios == pytest.approx(1 + gain @ (measured - 1))
    assert effects.deviations[1:3] ** 2 == pytest.approx(np.diag(covariance - gain @ covariance[1:3])[1:3])
    assert effects.overlap > 1.5


def test_effects_below_credit_leave_untested_channels_unchanged():
    experiments = build_experiments((1, 0, 90, 0, 5, [100]), (2, 0, 90, 20, 5, [100]))
    effects = estimate_channel_effects(experiments, np.ones(1), build_flags(4), 90)
    assert effects.ratios == pytest.approx([1, 0, 0.2, 1], abs=0.01)


def test_an_outlying_test_leaves_other_channels_unchanged():
    experiments = build_experiments((1, 0, 90, 5000, 1, [100]), (2, 0, 90, 100, 30, [100]))
    effects = estimate_channel_effects(experiments, np.ones(1), build_flags(4), 90)
    assert effects.ratios == pytest.approx([1, 50, 1, 1], rel=0.001)


def test_variance_widens_with_age_and_spend():
    experiments = replace(build_experiments((1, 0, 10, 5, 2, [5])), spend_ratios=np.array([0.5]))
    assert widen_variances(experiments, 374) == pytest.approx([4 * 3])


def test_experiments_reweigh_models_except_on_confounded_channels():
    experiments, prior = build_experiments((1, 0, 90, 500, 20, [500, 100])), np.array([0.1, 0.9])
    assert update_model_weights(prior, experiments, build_flags(2), 90)[0] > 0.99
    assert update_model_weights(prior, experiments, build_flags(2, follows_intent=[1]), 90) == pytest.approx(prior)


def test_overlaps_and_contradictions():
    experiments = build_experiments(
        (1, 0, 30, 100, 5, [100]), (1, 20, 50, 100, 5, [100]), (1, 50, 80, 10, 5, [100]), (2, 0, 90, 0, 5, [100])
    )
    assert np.argwhere(np.triu(find_overlaps(experiments))).tolist() == [[0, 1]]
    assert np.argwhere(np.triu(find_contradictions(experiments, np.ones(1), 90))).tolist() == [[0, 2], [1, 2]]


def test_a_noisy_test_or_one_without_credit_does_not_measure_its_channel():
    experiments = build_experiments((1, 0, 90, 0, 5, [100]), (2, 0, 90, 0, 500, [100]), (3, 0, 90, 0, 2, [0]))
    effects = estimate_channel_effects(experiments, np.ones(1), build_flags(4), 90)
    assert effects.is_measured.tolist() == [False, True, False, False]

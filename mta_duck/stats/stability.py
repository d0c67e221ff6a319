"""The V-A metric: how much a model's coefficients vary between samples, and how well it predicts.

See Astapov 2021, section 4.6 and Algorithm 2.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from mta_duck.stats.arrays import Floats
from mta_duck.stats.bagging import compute_linear_part, draw_bags, fit_remainder
from mta_duck.stats.design import Design, Trials
from mta_duck.stats.logistic import Penalty, fit_logistic
from mta_duck.stats.sampling import draw_counts, draw_trials, subtract_trials

CONVERTING_SHARE = 0.2  # of a training sample: one converter to four others
_COST_PER_BAG = 2e4


@dataclass(frozen=True)
class SampleFits:
    """The plain model, then a bagged model for each pair of shares, on one training sample. Arrays are (models,)."""

    coefficients: Floats  # (models, channels)
    misclassified: Floats  # equation 7
    log_loss: Floats
    auc: Floats
    constant_log_loss: float  # of predicting the overall rate for everyone


def get_max_sample_size(trials: Trials) -> int:
    """Return the largest training sample size that leaves half of each outcome for testing."""
    converting_limit = trials.converting_count.sum() / CONVERTING_SHARE
    non_converting_limit = trials.non_converting_count.sum() / (1 - CONVERTING_SHARE)
    return int(min(converting_limit, non_converting_limit) / 2)


def fit_sample(
    design: Design,
    trials: Trials,
    sample_size: int,
    shares: Sequence[tuple[float, float]],
    bag_count: int,
    rng: np.random.Generator,
) -> SampleFits:
    """Run steps 1 to 6 for each (journey share, channel share). The training and test samples are disjoint."""
    targets = (
        (trials.converting_count, CONVERTING_SHARE * sample_size),
        (trials.non_converting_count, (1 - CONVERTING_SHARE) * sample_size),
    )
    training = Trials(
        *(draw_counts(counts, target_count / counts.sum(), 1, rng)[0] for counts, target_count in targets)
    )
    remaining = subtract_trials(trials, training)
    sampled = draw_trials(remaining, min(1, sample_size / remaining.journeys.sum()), 1, rng)
    # Training oversamples one outcome, so the test sample is reweighted to the population's outcome counts.
    test = Trials(
        sampled.converting_count[0] * trials.converting_count.sum() / remaining.converting_count.sum(),
        sampled.non_converting_count[0] * trials.non_converting_count.sum() / remaining.non_converting_count.sum(),
    )

    training_rows, test_rows = np.flatnonzero(training.journeys), np.flatnonzero(test.journeys)
    coefficients = _fit_models(design.take(training_rows), training.take(training_rows), shares, bag_count, rng)
    log_odds, test = coefficients @ design.take(test_rows).matrix.T, test.take(test_rows)
    # The training sample's rate is not the population's, which shifts every log odds by the same amount.
    probabilities = expit(log_odds + logit(trials.rate) - logit(CONVERTING_SHARE))
    journeys = float(test.journeys.sum())
    return SampleFits(
        coefficients=coefficients[:, design.channel_terms],
        misclassified=np.where(log_odds > 0, test.non_converting_count, test.converting_count).sum(axis=1) / journeys,
        log_loss=np.array([test.compute_log_loss(predicted) for predicted in probabilities]) / journeys,
        auc=np.array([compute_auc(scores, test) for scores in log_odds]),
        constant_log_loss=test.compute_log_loss(np.full(len(test_rows), trials.rate)) / journeys,
    )


def compute_auc(scores: Floats, trials: Trials) -> float:
    """Return the ROC AUC of `scores`, weighted by the journey counts, or 0.5 if an outcome is absent."""
    from sklearn.metrics import roc_auc_score

    if not (trials.converting_count.any() and trials.non_converting_count.any()):
        return 0.5
    outcomes = np.repeat([True, False], len(scores))
    weights = np.concatenate([trials.converting_count, trials.non_converting_count])
    return float(roc_auc_score(outcomes, np.tile(scores, 2), sample_weight=weights))


def _fit_models(
    design: Design, trials: Trials, shares: Sequence[tuple[float, float]], bag_count: int, rng: np.random.Generator
) -> Floats:
    """Return (models, terms) coefficients. All models share the weak prior, so they differ only by bagging."""
    unbagged_model = fit_logistic(design, trials, Penalty.create_weak_prior(design))
    models, has_unexposed = [unbagged_model.parameters], bool(trials.non_converting_count[design.sizes == 0].any())
    for journey_share, channel_share in shares:
        bags = draw_bags(design, bag_count, journey_share, channel_share, rng, has_unexposed)
        linear = compute_linear_part(bags, unbagged_model)
        models.append(
            linear.coefficients + fit_remainder(bags, trials, linear, bags.get_fitted_count(_COST_PER_BAG), rng)
        )
    return np.stack(models)

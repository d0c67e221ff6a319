"""Maximum likelihood by accelerated EM, with balanced half-samples of users as replicates."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import hadamard

from mta_duck.stats.arrays import Bools, Floats
from mta_duck.stats.hawkes.classes import assign_classes
from mta_duck.stats.hawkes.likelihood import Likelihood, build_likelihood
from mta_duck.stats.hawkes.model import MIN_RATE, HawkesModel
from mta_duck.stats.hawkes.visits import Sample

GROUP_COUNT = 8
CYCLE_COUNT = 40
REPLICATE_CYCLE_COUNT = 12
RESTART_SHARE = 0.02  # of the initial counts in a replicate's start, because EM cannot move a count away from 0
MAX_STEP_LENGTH = 32.0


@dataclass(frozen=True)
class Replicate:
    model: HawkesModel
    is_included: Bools  # (visits,) of the sample


@dataclass(frozen=True)
class HawkesFit:
    model: HawkesModel
    replicates: list[Replicate]  # a half-sample's squared deviation from `model` estimates the variance of `model`


def fit_hawkes(sample: Sample, rng: np.random.Generator) -> HawkesFit:
    """Fit the model to a `sample` with at least one visit and a positive `end_day`."""
    user_indexes = sample.visits.user_indexes
    groups = rng.permutation(user_indexes[-1] + 1)[user_indexes] % GROUP_COUNT
    likelihood = build_likelihood(sample, assign_classes(sample), groups, GROUP_COUNT)
    initial_counts = likelihood.get_initial_counts()
    counts = _run_squarem(likelihood, initial_counts, CYCLE_COUNT)
    replicates = []
    for is_selected in hadamard(GROUP_COUNT)[1:] > 0:
        half = likelihood.select_groups(is_selected)
        half_counts = _run_squarem(half, counts + RESTART_SHARE * (initial_counts - counts), REPLICATE_CYCLE_COUNT)
        replicates.append(Replicate(half.build_model(half_counts), is_selected[groups]))
    model = likelihood.build_model(counts)
    return HawkesFit(replace(model, signal_shares=_estimate_signal_shares(model, replicates)), replicates)


def _estimate_signal_shares(model: HawkesModel, replicates: list[Replicate]) -> Floats:
    """Return the positive-part James-Stein factor 1 - variance / estimate^2, by class and by whether the mark converts.

    Rates are non-negative, so without it sampling noise gives credit to channels that have no effect.
    """
    class_count = len(model.mark_mix)
    models = [model, *(replicate.model for replicate in replicates)]
    counts = np.stack([one.triggered_counts.reshape(class_count, class_count, 2).sum(1) for one in models])
    variances = ((counts[1:] - counts[0]) ** 2).mean(0)
    return np.tile(np.maximum(1 - variances / np.maximum(counts[0] ** 2, MIN_RATE), 0), class_count)


def _run_squarem(likelihood: Likelihood, counts: Floats, cycle_count: int) -> Floats:
    """SQUAREM on the square roots of the counts, which keeps the counts non-negative."""
    for _ in range(cycle_count):
        first, _ = likelihood.update_counts(counts)
        second, log_likelihood = likelihood.update_counts(first)
        step = np.sqrt(first) - np.sqrt(counts)
        curvature = np.sqrt(second) - np.sqrt(first) - step
        length = np.clip(np.linalg.norm(step) / max(float(np.linalg.norm(curvature)), 1e-12), 1, MAX_STEP_LENGTH)
        extrapolated = (np.sqrt(counts) + 2 * length * step + length**2 * curvature) ** 2
        third, extrapolated_log_likelihood = likelihood.update_counts(extrapolated)
        counts = third if extrapolated_log_likelihood >= log_likelihood else second
    return counts

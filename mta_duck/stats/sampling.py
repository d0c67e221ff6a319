"""Sampling journeys by sampling their counts."""

from typing import Literal

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.design import Trials

_MAX_HYPERGEOMETRIC_TOTAL = 10**9  # NumPy's limit


def draw_counts(counts: Floats, share: float, sample_count: int, rng: np.random.Generator) -> Floats:
    """Return (sample_count, cells) samples of a `share` of the journeys, without replacement."""
    sampled, cells = np.zeros((sample_count, len(counts))), np.flatnonzero(counts)
    nonzero_counts, total = counts[cells], counts.sum()
    if share == 1:
        sampled[:] = counts
    elif total < _MAX_HYPERGEOMETRIC_TOTAL and np.array_equal(nonzero_counts, np.round(nonzero_counts)):
        size = min(int(total), max(1, int(total * share + 1e-6)))
        # Sampling individual journeys is faster than sampling each cell's count when the counts are small.
        method: Literal["count", "marginals"] = "count" if total < 8 * len(cells) else "marginals"
        sampled[:, cells] = rng.multivariate_hypergeometric(nonzero_counts.astype(np.int64), size, sample_count, method)
    else:
        # Random weights with the same mean and, for cells of more than one journey, the same variance.
        concentration = np.maximum(nonzero_counts - 1, 1e-3)
        sampled[:, cells] = nonzero_counts * rng.beta(
            share * concentration, (1 - share) * concentration, (sample_count, len(cells))
        )
    return sampled


def draw_trials(trials: Trials, share: float, sample_count: int, rng: np.random.Generator) -> Trials:
    """Draw `sample_count` samples, each a `share` of all journeys regardless of outcome."""
    sampled = draw_counts(
        np.concatenate([trials.converting_count, trials.non_converting_count]), share, sample_count, rng
    )
    return Trials(*np.split(sampled, 2, axis=1))


def subtract_trials(trials: Trials, subset: Trials) -> Trials:
    return Trials(
        np.maximum(trials.converting_count - subset.converting_count, 0),
        np.maximum(trials.non_converting_count - subset.non_converting_count, 0),
    )


def split_folds(trials: Trials, fold_count: int, rng: np.random.Generator) -> list[Trials]:
    """Partition the journeys into `fold_count` folds of equal size."""
    folds = []
    for remaining_count in range(fold_count, 0, -1):
        sampled = draw_trials(trials, 1 / remaining_count, 1, rng)
        folds.append(Trials(sampled.converting_count[0], sampled.non_converting_count[0]))
        trials = subtract_trials(trials, folds[-1])
    return folds


def draw_sampling_weights(importance: Floats, costs: Floats, budget: float, rng: np.random.Generator) -> Floats:
    """Return inverse inclusion probabilities for a sample of expected cost `budget`, and 0 for other items.

    Probabilities proportional to importance / sqrt(cost) minimise the variance of a weighted total (Neyman).
    """
    priority = importance / np.sqrt(np.maximum(costs, 1))
    low, high = np.log(budget / (priority @ costs)), -np.log(priority[priority > 0].min())
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if np.minimum(np.exp(middle) * priority, 1) @ costs < budget else (low, middle)
    probabilities = np.minimum(np.exp(low) * priority, 1)
    return np.divide(1, probabilities, out=np.zeros(len(costs)), where=rng.random(len(costs)) < probabilities)

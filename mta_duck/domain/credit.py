"""The result types of a method, and the allocation of credit from cohort weights."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mta_duck.domain.dataset import Cohorts, Dataset
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.stats.arrays import Floats

# Credit has a column for each channel, then these two.
BASELINE, UNATTRIBUTED = -2, -1


@dataclass(frozen=True)
class CohortWeights:
    """A method's unnormalised weight for each channel of each cohort. Non-converting cohorts may have weight 0."""

    channels: Floats  # one for each of `Cohorts.channels.values`
    baseline: Floats | None = None  # (cohorts,)


@dataclass(frozen=True)
class Credit:
    """(1 + replicates, channels + 2): the estimate, then its bootstrap replicates."""

    conversions: Floats
    revenue: Floats
    weights: CohortWeights | None = None  # the estimate's weights, summing to 1 in each cohort


@dataclass(frozen=True)
class Statistic:
    """A named column of a method's own table, such as a coefficient for each term."""

    name: str
    terms: Sequence[str]
    values: Floats
    std_errors: Floats | None = None


@dataclass(frozen=True)
class Fit:
    credits: Mapping[str, Credit] = field(default_factory=dict)  # by method; empty if the data cannot support it
    statistics: Sequence[Statistic] = ()
    diagnostics: Sequence[Diagnostic] = ()
    warm_start: Any = None  # passed to the method's next fit, to reuse a model choice or initial parameters


def allocate_credit(
    dataset: Dataset,
    compute_weights: Callable[[Cohorts, int], CohortWeights],
    replicate_count: int,
    sampling_weights: Floats | None = None,
) -> Credit:
    """Allocate credit by `compute_weights(cohorts, replicate)`, where replicate 0 is the original dataset.

    If replicates recompute only a sample of the cohorts, `sampling_weights` scales each cohort's change in weights.
    """
    weights = normalise_weights(dataset.cohorts, compute_weights(dataset.cohorts, 0))
    totals = [_sum_credit(dataset.cohorts, weights, len(dataset.channels))]
    for replicate in range(1, replicate_count + 1):
        cohorts = dataset.resample_cohorts(replicate)
        replicate_weights = normalise_weights(cohorts, compute_weights(cohorts, replicate))
        if sampling_weights is not None:
            replicate_weights = _extrapolate_weights(weights, replicate_weights, sampling_weights, cohorts)
        totals.append(_sum_credit(cohorts, replicate_weights, len(dataset.channels)))
    conversions, revenue = np.stack(totals, axis=1)
    if sampling_weights is not None:
        conversions = np.maximum(conversions, 0)  # extrapolation can make a small credit negative
    return Credit(conversions, revenue, weights)


def _extrapolate_weights(
    estimate: CohortWeights, replicate: CohortWeights, sampling_weights: Floats, cohorts: Cohorts
) -> CohortWeights:
    channels = estimate.channels + sampling_weights[cohorts.channels.rows] * (replicate.channels - estimate.channels)
    if estimate.baseline is None or replicate.baseline is None:
        return CohortWeights(channels)
    return CohortWeights(channels, estimate.baseline + sampling_weights * (replicate.baseline - estimate.baseline))


def normalise_weights(cohorts: Cohorts, weights: CohortWeights) -> CohortWeights:
    """Clip negative weights to 0, and split a cohort evenly among its channels if no weight is left."""
    rows, sizes = cohorts.channels.rows, cohorts.channels.lengths
    channels = np.maximum(weights.channels, 0)
    baseline = np.zeros(len(cohorts)) if weights.baseline is None else np.maximum(weights.baseline, 0)
    # If non-converting unexposed users exist, conversions without a touch go to the baseline.
    baseline = np.where(sizes == 0, cohorts.non_converting_count[sizes == 0].any(), baseline)
    total = np.bincount(rows, channels, len(cohorts)) + baseline
    is_uniform = total <= 0
    total = np.where(is_uniform, np.maximum(sizes, 1), total)
    return CohortWeights(
        channels=np.where(is_uniform[rows], 1.0, channels) / total[rows],
        baseline=None if weights.baseline is None else baseline / total,
    )


def _sum_credit(cohorts: Cohorts, weights: CohortWeights, channel_count: int) -> Floats:
    """Return (2, channel_count + 2) conversions and revenue by credit column."""
    amounts = np.stack([cohorts.conversions, cohorts.revenue])
    totals = amounts @ cohorts.channels.to_matrix(channel_count + 2, weights.channels)
    totals[:, [BASELINE, UNATTRIBUTED]] = amounts @ get_pseudo_channel_weights(cohorts, weights)
    return totals


def get_pseudo_channel_weights(cohorts: Cohorts, weights: CohortWeights) -> Floats:
    """Return (cohorts, 2): each cohort's baseline weight and unattributed weight."""
    baseline = np.zeros(len(cohorts)) if weights.baseline is None else weights.baseline
    return np.stack([baseline, (cohorts.channels.lengths == 0) * (1 - baseline)], axis=1)

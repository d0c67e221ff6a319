"""The mean of independent repeats of an experiment, with Student's 95% interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mta_duck.stats.arrays import Floats


@dataclass(frozen=True)
class MeanInterval:
    mean: Floats
    low: Floats
    high: Floats


def compute_mean_interval(replicates: Floats) -> MeanInterval:
    """Summarise (replicates, ...) values. With one replicate, the interval's bounds are NaN."""
    count, mean = len(replicates), replicates.mean(axis=0)
    if count == 1:
        return MeanInterval(mean, np.full_like(mean, np.nan), np.full_like(mean, np.nan))
    margin = stdtrit(count - 1, 0.975) * replicates.std(axis=0, ddof=1) / np.sqrt(count)
    return MeanInterval(mean, mean - margin, mean + margin)

"""The size of a user-level holdout test."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mta_duck.stats.arrays import Floats

SIGNIFICANCE = 0.05  # two-sided
POWER = 0.8
TEST_DAYS = 28.0
MAX_HOLDOUT_SHARE = 0.5
ITERATION_COUNT = 5


@dataclass(frozen=True)
class Holdouts:
    """Arrays of shape (channels,). NaN where the channel has no credit to detect."""

    shares: Floats  # of the users whom the channel reaches
    days: Floats  # TEST_DAYS, or longer if a holdout of MAX_HOLDOUT_SHARE is too small in that time
    user_counts: Floats  # held out


def size_holdouts(credit: Floats, touched_conversions: Floats, reached_users: Floats, day_count: float) -> Holdouts:
    """Return the smallest test that separates an effect equal to `credit` from no effect.

    The arguments are totals over `day_count` days. With N Poisson orders among the reached users, an effect E and a
    holdout share h, the estimate's variance times h (1 - h) is N - h E under the null hypothesis, and N - (1 - h) E
    under the alternative.
    """
    effects = np.where(credit > 0, np.minimum(credit, touched_conversions), np.nan)
    shares = np.full(len(credit), MAX_HOLDOUT_SHARE)
    for _ in range(ITERATION_COUNT):
        null_term = ndtri(1 - SIGNIFICANCE / 2) * np.sqrt(touched_conversions - shares * effects)
        power_term = ndtri(POWER) * np.sqrt(touched_conversions - (1 - shares) * effects)
        required = day_count * ((null_term + power_term) / effects) ** 2  # days * h * (1 - h)
        days = np.maximum(np.ceil(required / (MAX_HOLDOUT_SHARE * (1 - MAX_HOLDOUT_SHARE))), TEST_DAYS)
        shares = (1 - np.sqrt(np.maximum(1 - 4 * required / days, 0))) / 2
    return Holdouts(shares, days, np.ceil(shares * reached_users * days / day_count))

"""The bootstrap on counts (Rubin 1981): every journey gets an exponential weight, and n of them sum to Gamma(n)."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats


@dataclass(frozen=True)
class Outcomes:
    """Converting journeys in groups, with their orders and revenue. All arrays are (groups,)."""

    converting_count: Floats
    conversions: Floats
    revenue: Floats


def resample_counts(counts: Floats, rng: np.random.Generator) -> Floats:
    return rng.standard_gamma(counts)


def resample_outcomes(
    outcomes: Outcomes, conversions_variance: Floats, revenue_variance: Floats, rng: np.random.Generator
) -> Outcomes:
    """Draw one replicate. The variances are those of one journey's orders and revenue within its group."""
    converting_count = resample_counts(outcomes.converting_count, rng)
    scale = converting_count / outcomes.converting_count
    noise = rng.standard_normal(len(converting_count)) * np.sqrt(converting_count)
    return Outcomes(
        converting_count=converting_count,
        conversions=scale * outcomes.conversions + noise * np.sqrt(conversions_variance),
        revenue=scale * outcomes.revenue + noise * np.sqrt(revenue_variance),
    )


def estimate_pooled_variance(journeys: Floats, totals: Floats) -> float:
    """Estimate the per-journey variance from group `totals`, using Var(mean of n) = variance / n."""
    if len(journeys) < 2:
        return 0.0
    deviations = totals / journeys - totals.sum() / journeys.sum()
    return float(journeys @ deviations**2 / (len(journeys) - 1))

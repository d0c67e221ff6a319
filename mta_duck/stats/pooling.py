"""Rubin's rules for multiple imputation, with the degrees of freedom of Barnard and Rubin (1999)."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats


@dataclass(frozen=True)
class PooledEstimate:
    estimate: Floats
    variance: Floats
    degrees_of_freedom: Floats
    missing_information: Floats


def pool_estimates(estimates: Floats, variances: Floats, complete_df: float = np.inf) -> PooledEstimate:
    """Pool (imputations, ...) estimates and their sampling variances. One imputation is complete data."""
    imputation_count = len(estimates)
    mean, within = estimates.mean(axis=0), variances.mean(axis=0)
    if imputation_count == 1:
        return PooledEstimate(mean, within, np.full_like(mean, complete_df), np.zeros_like(mean))

    between = (1 + 1 / imputation_count) * estimates.var(axis=0, ddof=1)
    # Treat differences at rounding level as 0, or summation order would determine the missing information.
    rounding_tolerance = 1e-12 * np.abs(mean).max(initial=0, where=np.isfinite(mean))
    between = np.where(np.sqrt(between) <= rounding_tolerance, 0.0, between)
    total = within + between
    between_share = np.divide(between, total, out=np.zeros_like(total), where=total > 0)
    observed_df = np.inf if np.isinf(complete_df) else (complete_df + 1) / (complete_df + 3) * complete_df
    with np.errstate(divide="ignore"):
        df = 1 / (between_share**2 / (imputation_count - 1) + 1 / (observed_df * np.maximum(1 - between_share, 1e-12)))
    return PooledEstimate(
        mean, total, df, np.where(between > 0, between_share + (1 - between_share) * 2 / (df + 3), 0.0)
    )

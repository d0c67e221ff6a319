"""95% intervals from bootstrap replicates, pooled over imputations."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mta_duck.stats.arrays import Floats
from mta_duck.stats.pooling import pool_estimates


@dataclass(frozen=True)
class Margins:
    """(columns,) each. An interval is the mean of the estimates, plus or minus the margin."""

    margin: Floats
    missing_information: Floats


def compute_margins(estimates: Floats, deviations: Floats, design_effects: Floats | float = 1.0) -> Margins:
    """Compute margins from (imputations, columns) `estimates` and (replicates, columns) `deviations`.

    The variance is taken about the estimate, not the replicates' mean, so it includes the squared bootstrap bias.
    """
    within = design_effects * (deviations**2).mean(axis=0)
    pooled = pool_estimates(estimates, np.broadcast_to(within, estimates.shape), complete_df=len(deviations))
    # Barnard and Rubin's degrees of freedom fall to 0 as imputation comes to explain all the variance; Rubin's do not.
    df = np.maximum(pooled.degrees_of_freedom, min(len(estimates) - 1, len(deviations)))
    return Margins(special.stdtrit(df, 0.975) * np.sqrt(pooled.variance), pooled.missing_information)


def compute_shares(credit: Floats) -> Floats:
    total = credit.sum(axis=-1, keepdims=True)
    return np.divide(credit, total, out=np.zeros_like(credit), where=total != 0)

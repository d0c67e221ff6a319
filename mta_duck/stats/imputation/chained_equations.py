"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011; Astapov 2021, Algorithm 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mta_duck.stats.arrays import Floats, Ints


class ImputationChain(Protocol):
    """One copy of the data, with placeholders for the missing values."""

    variable_count: int

    def impute_variable(self, variable: int) -> None:
        """Regress a variable on the others where it is observed, draw the coefficients, then its missing values."""

    def compute_means(self) -> Floats:
        """Return the statistics that are monitored for convergence."""

    def finalise_values(self) -> Ints:
        """Return the imputed values."""


@dataclass(frozen=True)
class ChainResults:
    values: Ints  # (imputations, ...) each chain's final values
    means: Floats  # (imputations, cycles, statistics)

    @property
    def r_hat(self) -> Floats:
        """(statistics,) Gelman and Rubin's (1992) ratio over the second half of the cycles: 1 at convergence."""
        second_half = self.means[:, (self.means.shape[1] - 1) // 2 :]
        cycle_count = second_half.shape[1]
        if cycle_count < 2:
            return np.full(second_half.shape[2], np.nan)
        within, between = second_half.var(axis=1, ddof=1).mean(axis=0), second_half.mean(axis=1).var(axis=0, ddof=1)
        ratio = np.divide(between, within, out=np.full_like(within, 1 / cycle_count), where=within > 0)
        return np.sqrt((cycle_count - 1) / cycle_count + ratio)

    @property
    def drift(self) -> Floats:
        """(statistics,) the change in the last cycle, averaged over the chains."""
        if self.means.shape[1] < 2:
            return np.full(self.means.shape[2], np.nan)
        return (self.means[:, -1] - self.means[:, -2]).mean(axis=0)


def run_chains(
    create_chain: Callable[[np.random.Generator], ImputationChain],
    imputation_count: int,
    cycle_count: int,
    rng: np.random.Generator,
) -> ChainResults:
    values, means = [], []
    for stream in rng.spawn(imputation_count):
        chain = create_chain(stream)
        for _ in range(cycle_count):
            for variable in range(chain.variable_count):
                chain.impute_variable(variable)
            means.append(chain.compute_means())
        values.append(chain.finalise_values())
    return ChainResults(np.stack(values), np.reshape(means, (imputation_count, cycle_count, -1)))

"""The `mice` variant: each unknown touch is drawn by chained equations (Astapov 2021, 4.7).

1. Fill each unknown touch with a channel from the marginal distribution.
2. Regress the known touches' channels on their neighbours, path length, outcome and covariates, and redraw.
3. Repeat step 2 `mice_cycles` times, in each of `imputations` independent chains.
"""

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Statistic
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.domain.incomplete_paths import Imputation, IncompletePaths, build_imputed_paths
from mta_duck.stats.imputation.chained_equations import ChainResults
from mta_duck.stats.imputation.covariate_likelihood import fit_covariate_likelihood
from mta_duck.stats.imputation.mice_touches import impute_touches
from mta_duck.stats.imputation.outages import count_touches_by_level

_MAX_DRIFT = 0.01  # of the redrawn touches, in the last cycle


def impute(paths: IncompletePaths, settings: Settings) -> Imputation:
    rng = np.random.default_rng([settings.seed, *b"mice"])
    likelihood = fit_covariate_likelihood(paths.journeys, count_touches_by_level(paths.journeys), rng)
    chains = impute_touches(paths.groups, likelihood, settings.imputations, settings.mice_cycles, rng)
    statistics = [Statistic("covariate_strength", paths.covariates, likelihood.strengths)]
    diagnostics = []
    if settings.mice_cycles > 1:
        statistics += [
            paths.build_channel_statistic("r_hat", chains.r_hat),
            paths.build_channel_statistic("drift", chains.drift),
        ]
        diagnostics = _get_convergence_diagnostics(chains, settings.mice_cycles)
    return Imputation(build_imputed_paths(paths, chains.values, rng), statistics, diagnostics)


def _get_convergence_diagnostics(chains: ChainResults, cycle_count: int) -> list[Diagnostic]:
    """Warn if the last cycle's mean change exceeds both 4 standard errors and _MAX_DRIFT."""
    steps = chains.means[:, -1] - chains.means[:, -2]
    is_drifting = np.abs(chains.drift) > 4 * steps.std(axis=0, ddof=1) / np.sqrt(len(steps))
    drift = np.abs(chains.drift[is_drifting]).max(initial=0)
    if drift <= _MAX_DRIFT:
        return []
    advice = (
        f"In the last of {cycle_count} cycles, a channel's share of the touches that the mice variant draws still "
        f"moved by {drift:.1%}. Raise mice_cycles."
    )
    return [Diagnostic("mice_not_converged", "warning", advice)]

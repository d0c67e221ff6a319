"""The `imputed` variant: unknown touches are drawn from a model of journeys and of who blocks tracking.

Astapov (2021, 7.1) leaves imputation within the sequence of touches to future work.

1. Find outages: covariate values, such as days, at which a channel's touches become unknown.
2. Fit a Markov chain with latent user classes: ordinary, and the blocker classes that held-out journeys support.
3. Refit it to a bootstrap sample for each imputation, and draw each journey's class and unknown touches.
"""

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Statistic
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.domain.incomplete_paths import Imputation, IncompletePaths, build_imputed_paths
from mta_duck.stats.arrays import Floats
from mta_duck.stats.imputation.blocker_draws import draw_unknown_touches
from mta_duck.stats.imputation.blocker_fit import BlockerFit, fit_blockers
from mta_duck.stats.imputation.blocker_model import BlockerModel
from mta_duck.stats.imputation.covariate_likelihood import fit_covariate_likelihood
from mta_duck.stats.imputation.outages import Outages, count_touches_by_level, find_outages


def impute(paths: IncompletePaths, settings: Settings) -> Imputation:
    rng = np.random.default_rng([settings.seed, *b"imputed"])
    counts_by_level = count_touches_by_level(paths.journeys)
    outages = find_outages(paths.journeys, counts_by_level)
    likelihood = fit_covariate_likelihood(paths.journeys, counts_by_level, rng, outages)
    fit = fit_blockers(paths.journeys, outages, settings.imputations, rng)
    imputed_states = draw_unknown_touches(paths.groups, fit.bootstrap_models, outages.regimes, likelihood, rng)

    share = _get_blocker_share(fit.model)
    std_error = np.std([_get_blocker_share(model) for model in fit.bootstrap_models], ddof=1)
    statistics = [
        Statistic("blocker_share", ["all"], np.array([share]), np.array([std_error])),
        Statistic("blocker_kinds", ["all"], np.array([len(fit.model.class_shares) - 1.0])),
        Statistic("ordinary_hidden_rate", ["all"], fit.model.ordinary_rate),
        paths.build_channel_statistic("blocker_hidden_rate", _get_blocker_rates(fit.model)),
        Statistic("held_out_gain", [f"kind {n + 1}" for n in range(len(fit.gains))], np.array(fit.gains)),
        Statistic("covariate_strength", paths.covariates, likelihood.strengths),
    ]
    return Imputation(
        build_imputed_paths(paths, imputed_states, rng), statistics, _get_diagnostics(paths, fit, outages)
    )


def _get_blocker_share(model: BlockerModel) -> float:
    return float(model.class_shares[1:].sum())


def _get_blocker_rates(model: BlockerModel) -> Floats:
    """Return the hidden rates averaged over the blocker classes, or the ordinary rate if there are none."""
    return (
        np.average(model.rates[1:], axis=0, weights=model.class_shares[1:])
        if len(model.class_shares) > 1
        else model.rates[0]
    )


def _get_diagnostics(paths: IncompletePaths, fit: BlockerFit, outages: Outages) -> list[Diagnostic]:
    diagnostics = []
    if len(fit.model.class_shares) == 1:
        advice = (
            "Held-out journeys show no class of users who block particular channels, so unknown touches are drawn "
            "as if any channel were as likely to be lost. Covariates such as landing page or date can show otherwise."
        )
        diagnostics.append(Diagnostic("no_blockers_found", "info", advice))
    if not fit.has_converged:
        advice = "The model of blockers was still improving when its fit stopped. Compare with the other variants."
        diagnostics.append(Diagnostic("imputation_not_converged", "warning", advice))
    for covariate in np.unique(outages.covariates):
        missing_counts = outages.missing_counts[outages.covariates == covariate]
        channel = paths.channels[paths.state_aggregation.channels[missing_counts.sum(axis=0).argmax()]]
        advice = (
            f"At {len(missing_counts)} of the values of {paths.covariates[covariate]}, unknown touches rise as a "
            "channel's touches fall. They are imputed as lost from that channel: check its tags."
        )
        diagnostics.append(Diagnostic("tracking_outage", "info", advice, round(missing_counts.sum()), channel))
    return diagnostics

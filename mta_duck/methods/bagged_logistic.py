"""Bagged logistic regression (Astapov 2021, section 4.4 and Algorithm 1).

1. Fit many logistic regressions, each on a sample of the journeys and of the channels.
2. A channel's coefficient is its mean over the bags that contain it.
3. Within a cohort, weight the channels by their Shapley values in the probability that those coefficients give.

A bag's coefficients are approximately linear in those of the full model. That linear map propagates resamples and later
imputations through the bags without refitting them, and approximates the bags that exceed the cost budget.
"""

from dataclasses import dataclass, replace

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Fit
from mta_duck.domain.dataset import Dataset
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.methods.cohort_regression import CohortRegression, InitialParameters
from mta_duck.stats.arrays import Floats
from mta_duck.stats.bagging import compute_linear_part, draw_bags, fit_remainder, recentre_coefficients
from mta_duck.stats.logistic import LogisticModel, Penalty, fit_logistic

_COST_PER_BAG = 2e5  # array elements: about 1 second for 1,000 bags


@dataclass(frozen=True)
class WarmStart:
    start: InitialParameters
    remainders: dict[tuple[str, ...], Floats]  # by channel list: the residuals of the linear part


def fit(dataset: Dataset, settings: Settings, warm_start: WarmStart | None = None) -> Fit:
    regression = CohortRegression(dataset)
    if skipped := regression.get_skip_result("bagged_logistic"):
        return skipped
    design, trials = regression.design, regression.trials
    start = warm_start.start.align_channels(regression) if warm_start else None
    full_model = fit_logistic(design, trials, Penalty.create_weak_prior(design), start, tolerance=1e-3)
    # Every imputation has the same bags, so that they differ only by their data.
    rng = np.random.default_rng([settings.seed, *b"bags"])
    bags = draw_bags(
        design, settings.bags, settings.bag_journey_share, settings.bag_channel_share, rng, dataset.has_unexposed
    )
    linear, fitted_count = compute_linear_part(bags, full_model), bags.get_fitted_count(_COST_PER_BAG)
    remainders = dict(warm_start.remainders) if warm_start else {}
    if dataset.draws == 1 or regression.channels not in remainders:
        remainders[regression.channels] = fit_remainder(bags, trials, linear, fitted_count, rng)
    model = replace(full_model, parameters=linear.coefficients + remainders[regression.channels])

    def propagate_to_bags(unbagged_model: LogisticModel) -> LogisticModel:
        bagged = model.parameters + linear.response @ (unbagged_model.parameters - full_model.parameters)
        return replace(
            model, parameters=recentre_coefficients(bagged, unbagged_model) if dataset.has_unexposed else bagged
        )

    credit = regression.compute_credit(
        propagate_to_bags(full_model), lambda resample: propagate_to_bags(full_model.reweight(resample))
    )
    std_errors = np.sqrt(np.abs(np.diag(linear.response @ full_model.covariance @ linear.response.T)))
    effects = model.compute_marginal_effects(trials)
    diagnostics = []
    if dataset.is_headline and not warm_start:
        diagnostics = regression.get_model_diagnostics() + _get_approximation_diagnostics(fitted_count, len(bags))
    return Fit(
        credits={"bagged_logistic": credit},
        statistics=regression.build_coefficient_statistics(model.parameters, std_errors, effects),
        diagnostics=diagnostics,
        warm_start=WarmStart(InitialParameters(regression.channels, full_model.parameters), remainders),
    )


def _get_approximation_diagnostics(fitted_count: int, bag_count: int) -> list[Diagnostic]:
    advice = (
        f"The table is large, so bagged_logistic fitted {fitted_count} of its {bag_count} bags in full and the rest"
        " by a linear approximation that those correct. Raise the setting bags to fit more."
    )
    return (
        [Diagnostic("approximated_bags", "info", advice, bag_count - fitted_count)] if fitted_count < bag_count else []
    )

"""Logistic regression of conversion on the channels of a journey (Astapov 2021, section 4.3).

1. Fit by maximum likelihood. A term that separates the outcomes, or is collinear, gets a weak prior.
2. Within a cohort, weight the channels by their Shapley values in the fitted probability.
"""

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Fit
from mta_duck.domain.dataset import Dataset
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.methods.cohort_regression import CohortRegression, InitialParameters
from mta_duck.stats.arrays import Bools
from mta_duck.stats.logistic import fit_unpenalised


def fit(dataset: Dataset, settings: Settings, warm_start: InitialParameters | None = None) -> Fit:
    regression = CohortRegression(dataset)
    if skipped := regression.get_skip_result("logistic"):
        return skipped
    model, is_unidentified = fit_unpenalised(
        regression.design, regression.trials, warm_start.align_channels(regression) if warm_start else None
    )
    credits = {"logistic": regression.compute_credit(model, model.reweight)}
    start = InitialParameters(regression.channels, model.parameters)
    if not dataset.is_headline:
        return Fit(credits, warm_start=start)

    std_errors = (model if is_unidentified.any() else model.update_information()).std_errors
    statistics = regression.build_coefficient_statistics(
        model.parameters, std_errors, model.compute_marginal_effects(regression.trials)
    )
    diagnostics = []
    if not warm_start:
        diagnostics = regression.get_model_diagnostics() + _get_identifiability_diagnostics(regression, is_unidentified)
    return Fit(credits, statistics, diagnostics, start)


def _get_identifiability_diagnostics(regression: CohortRegression, is_unidentified: Bools) -> list[Diagnostic]:
    unidentified_terms = [regression.terms[term] for term in np.flatnonzero(is_unidentified[1:]) + 1]
    if not unidentified_terms:
        return []
    advice = (
        "The data cannot fix the logistic coefficients of these terms: their journeys all convert, or none do, or they"
        " only occur together. A weak prior keeps them finite; do not read their values as effects."
    )
    return [
        Diagnostic("unidentified_terms", "info", advice, len(unidentified_terms), ", ".join(unidentified_terms[:5]))
    ]

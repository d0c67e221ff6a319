"""Channel importance by Shapley values (Dalessandro et al. 2012, section 3.2).

1. Choose an estimator of a channel set's conversion probability by cross-validated likelihood (section 4.1).
2. Within a cohort, weight each channel by its mean gain in that probability over the orders in which the channels
   could arrive (equations 4 and 5), or in which they did.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Fit, Statistic
from mta_duck.domain.dataset import Dataset
from mta_duck.methods.cohort_regression import CohortRegression, InitialParameters
from mta_duck.stats.estimators import Candidate, cross_validate, select_estimator


@dataclass(frozen=True)
class WarmStart:
    candidates: Mapping[str, Candidate]
    start: InitialParameters


def fit(dataset: Dataset, settings: Settings, warm_start: WarmStart | None = None) -> Fit:
    regression = CohortRegression(dataset)
    if skipped := regression.get_skip_result("shapley"):
        return skipped
    candidates = (
        warm_start.candidates
        if warm_start
        else cross_validate(regression.design, regression.trials, dataset.create_rng("folds"))
    )
    estimator = select_estimator(candidates, settings.shapley_estimator)
    model = estimator.fit(
        regression.design, regression.trials, warm_start.start.align_channels(regression) if warm_start else None
    )

    names = list(candidates)
    return Fit(
        credits={"shapley": regression.compute_credit(model, model.reweight, settings.shapley_orderings == "observed")},
        statistics=[
            Statistic(
                "held_out_log_loss", names, np.array([candidate.held_out_log_loss for candidate in candidates.values()])
            ),
            Statistic("is_chosen", names, np.array([name == estimator.name for name in names], float)),
        ],
        diagnostics=regression.get_model_diagnostics() if dataset.is_headline and not warm_start else [],
        warm_start=WarmStart(candidates, InitialParameters(regression.channels, model.parameters)),
    )

"""The probabilistic model of Shao and Li (Astapov 2021, section 4.2).

1. Find the conversion rate of the journeys that contain each channel, and each pair of channels.
2. Within a cohort, weight a channel by its own rate plus half its mean interaction with the others (equation 4).
"""

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import CohortWeights, Fit, Statistic, allocate_credit
from mta_duck.domain.dataset import Cohorts, Dataset
from mta_duck.methods.cohort_regression import CohortRegression
from mta_duck.stats.probabilistic import (
    PairRates,
    compute_cohort_scores,
    compute_pair_rates,
    compute_scores,
    compute_scores_unseen_as_zero,
)


def fit(dataset: Dataset, settings: Settings, warm_start: bool | None = None) -> Fit:
    regression = CohortRegression(dataset)
    if skipped := regression.get_skip_result("probabilistic"):
        return skipped
    design, rows = regression.design, np.flatnonzero(dataset.cohorts.converting_count)
    converting_design = design.take(rows)
    indexes = design.sets.get_value_indexes(rows)
    pairs = (design.channel_terms,) * 2

    def compute_rates(cohorts: Cohorts) -> PairRates:
        journeys = design.compute_gram(cohorts.converting_count + cohorts.non_converting_count)
        return compute_pair_rates(
            converting_design.compute_gram(cohorts.converting_count[rows])[pairs], journeys[pairs]
        )

    rates = compute_rates(dataset.cohorts)

    def compute_weights(cohorts: Cohorts, replicate: int) -> CohortWeights:
        weights = np.zeros(len(design.sets.values))
        weights[indexes] = compute_cohort_scores(compute_rates(cohorts) if replicate else rates, converting_design)
        return CohortWeights(weights, np.zeros(len(design)) if dataset.has_unexposed else None)

    cost = 6 * len(design.sets.values) + float(design.sizes @ design.sizes) + len(rows) * design.channel_count
    credit = allocate_credit(dataset, compute_weights, dataset.get_replicate_count(cost))
    statistics = [
        Statistic("score", regression.channels, compute_scores(rates)),
        Statistic("score_unseen_as_zero", regression.channels, compute_scores_unseen_as_zero(rates)),
    ]
    diagnostics = regression.get_signal_diagnostics() if dataset.is_headline and warm_start is None else []
    return Fit({"probabilistic": credit}, statistics, diagnostics, warm_start=True)

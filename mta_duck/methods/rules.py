"""Replicates for the rule methods. SQL weights each path's touches; here the paths are only reweighted."""

from typing import Any

import numpy as np
from scipy import sparse

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Credit, Fit
from mta_duck.domain.dataset import Dataset


def fit(dataset: Dataset, settings: Settings, warm_start: Any = None) -> Fit:
    if not dataset.rule_weights or dataset.paths is None:
        return Fit()
    weights = sparse.hstack(list(dataset.rule_weights.values()), format="csr")
    weights.sum_duplicates()
    weights.eliminate_zeros()
    replicate_count = dataset.get_replicate_count(weights.nnz)
    sampled = (
        dataset.resample_paths(replicate) if replicate else dataset.paths.outcomes
        for replicate in range(replicate_count + 1)
    )
    totals = np.stack([np.stack([outcomes.conversions, outcomes.revenue]) @ weights for outcomes in sampled], axis=1)
    by_rule = np.split(totals, len(dataset.rule_weights), axis=2)
    return Fit({rule: Credit(*credit) for rule, credit in zip(dataset.rule_weights, by_rule, strict=True)})

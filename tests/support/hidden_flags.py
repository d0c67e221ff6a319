"""The thesis's task: flags hidden by its Algorithm 3, and how far imputations of them are from the truth."""

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.stats.imputation.masking import MaskingScheme, build_flags, mask_flags
from mta_duck.studies.direct_traffic.flags import count_users, fit_models
from mta_duck.studies.direct_traffic.ground_truth import GroundTruth
from tests.support.hidden_traffic import CHANNELS, THESIS_BLOCKED_CHANNELS

ALGORITHM_3 = MaskingScheme(0.1, np.isin(CHANNELS, THESIS_BLOCKED_CHANNELS), 0.01)


def to_ground_truth(users):
    counts = np.column_stack([users.is_converting, ~users.is_converting]).astype(float)
    return GroundTruth(CHANNELS, [], users.touches, counts, counts[:, 0], np.arange(len(counts)), {})


def build_masked_flags(users, seed):
    """Return the complete flags and a masked copy."""
    complete = build_flags(users.touches, to_ground_truth(users).counts, len(CHANNELS))
    return complete, mask_flags(complete, ALGORITHM_3, np.random.default_rng([seed, 3]))


def compute_flag_errors(complete, completed):
    """Return the largest relative error in a blocked channel's users, and the mean one in the scores without mi."""

    def compute_scores(tables):
        fits = fit_models(tables, CHANNELS, Settings.parse(), ["probabilistic"])
        return fits[fits["term"] != "mi"].groupby("term")["estimate"].mean()

    users = np.array([count_users(flags)[ALGORITHM_3.is_blocked] for flags in (complete, *completed)])
    user_error = np.abs(users[1:].mean(axis=0) / users[0] - 1).max()
    return user_error, (compute_scores(completed) / compute_scores([complete]) - 1).abs().mean()

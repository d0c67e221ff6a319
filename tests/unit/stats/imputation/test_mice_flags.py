"""Masking flags, and imputing them by chained equations."""

import numpy as np
import pytest

from mta_duck.stats.imputation.journeys import UNKNOWN
from mta_duck.stats.imputation.masking import MaskingScheme
from mta_duck.stats.imputation.mice_flags import Flags, impute_flags
from mta_duck.studies.direct_traffic.flags import count_users


@pytest.mark.parametrize("scale", [1, 0.37, 1e7])
def test_imputed_flag_rate_matches_the_conditional_rate(scale):
    """The second flag is set for 90% of those with the first and 20% of the rest; only the former lose it."""
    values = np.array([[1, 1], [1, 0], [0, 1], [0, 0], [1, UNKNOWN]])
    counts = scale * np.outer([900, 100, 200, 800, 500], [1.0, 3.0])
    completed, chains = impute_flags(Flags(values, np.zeros((5, 0)), counts), 5, 2, np.random.default_rng(0))
    for flags in completed:
        assert flags.counts.sum(axis=0) == pytest.approx(counts.sum(axis=0))
        assert count_users(flags) == pytest.approx(4 * scale * np.array([1500, 1550]), rel=0.02)
    assert chains.means[:, -1, 1].mean() == pytest.approx(0.9, abs=0.02)


def test_flags_that_are_all_missing_or_separated_stay_finite():
    values = np.array([[1, 1, UNKNOWN], [0, 0, UNKNOWN], [1, UNKNOWN, UNKNOWN]])
    completed, _ = impute_flags(Flags(values, np.zeros((3, 0)), np.full((3, 2), 200.0)), 3, 3, np.random.default_rng(0))
    assert all(set(flags.values.ravel()) == {0, 1} for flags in completed)


def test_blocked_channels_are_masked_in_every_journey_of_a_blocker():
    users, channels = np.arange(60_000) // 6, np.arange(60_000) % 3
    is_masked = (
        MaskingScheme(0.3, np.array([True, False, True]), 0)
        .draw_mask(users, channels, np.random.default_rng(0))
        .reshape(-1, 6)
    )
    assert (is_masked == np.outer(is_masked[:, 0], [1, 0, 1] * 2)).all()
    assert is_masked[:, 0].mean() == pytest.approx(0.3, abs=0.02)

import numpy as np
import pytest
from scipy import sparse

from mta_duck.planning.calibration import (
    calibrate_consensus,
    scale_overlapping_effects,
    solve_multipliers,
    sum_calibrated_credit,
)
from mta_duck.planning.consensus import Consensus
from mta_duck.planning.experiments import ChannelEffects

# At multipliers of 1, 1000 and m, the untested channel keeps its total if m / (m + 1000) + m / (m + 1) = 1.
CAPPED_CREDIT = [3.16, 196.84, 100]


@pytest.mark.parametrize(
    ("ratio", "expected", "is_capped"),
    [
        (0.0, [100, 0, 100], False),
        (0.4, [100, 40, 100], False),
        (1.3, [70, 130, 100], False),
        (5.0, CAPPED_CREDIT, True),
    ],
)
def test_calibration_reaches_its_target_and_conserves_conversions(ratio, expected, is_capped):
    weights = sparse.csr_array([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    conversions, is_tested = np.full(3, 100.0), np.array([False, True, False])
    effects = ChannelEffects(is_tested, np.array([1, ratio, 1]), 0.1 * is_tested)
    calibration = solve_multipliers(weights, conversions, effects, np.arange(3) > 0)
    credit = sum_calibrated_credit(weights, conversions, calibration.multipliers)
    assert calibration.is_capped[1] == is_capped
    assert credit.sum() <= 300 + 1e-9
    assert credit == pytest.approx(expected, abs=0.1)
    estimate = np.full(3, 100.0)
    calibrated = calibrate_consensus(Consensus(estimate, estimate - 50, estimate + 50, estimate / 10), credit, effects)
    assert calibrated.low[1] <= 100 * ratio <= calibrated.high[1]


@pytest.mark.parametrize(
    ("overlap", "touched_count", "expected_scale"),
    [(2, 1000, 1), (2, 200, 0.9), (2, 120, 0.8), (1.1, 120, 1 / 1.1), (1, 120, 1)],
)
def test_overlapping_effects_are_scaled_alike(overlap, touched_count, expected_scale):
    ratios, is_marketing = np.array([1, 2, 1.5, 0.3]), np.arange(4) > 0
    effects = ChannelEffects(is_marketing, ratios, np.zeros(4), overlap)
    credit, touched = np.array([800.0, 100, 100, 100]), np.array([900.0, touched_count, 500, 500])
    actual = scale_overlapping_effects(effects, credit, touched, is_marketing).ratios
    assert actual == pytest.approx(ratios * [1, expected_scale, expected_scale, 1])

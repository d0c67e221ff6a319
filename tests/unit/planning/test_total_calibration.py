import numpy as np
import pytest

from mta_duck.planning.experiments import ChannelEffects
from mta_duck.planning.total_calibration import calibrate_totals

# The baseline, Direct, a tested channel, an untested channel and (unattributed).
AMOUNTS = np.array([[0, 20, 40, 100, 7], [0, 400, 400, 500, 70]], float)
IS_TESTED, IS_MARKETING = np.array([[0, 0, 1, 0, 0], [0, 0, 1, 1, 0]], bool)


@pytest.mark.parametrize(
    ("ratio", "conversions", "revenue"),
    [
        (1, AMOUNTS[0], AMOUNTS[1]),
        (0.25, [30, 20, 10, 100, 7], [300, 400, 100, 500, 70]),
        (1.25, [0, 10, 50, 100, 7], [0, 200, 600, 500, 70]),
        (2, [0, 0, 80, 80, 7], [0, 0, 900, 400, 70]),
        (9, [0, 0, 90, 70, 7], [0, 0, 950, 350, 70]),
    ],
)
def test_credit_moves_to_the_baseline_or_from_direct_first_up_to_the_touched_conversions(ratio, conversions, revenue):
    effects = ChannelEffects(IS_TESTED, np.where(IS_TESTED, ratio, 1.0), np.zeros(5))
    actual = calibrate_totals(AMOUNTS, effects, np.array([0, 50, 90, 120, 0.0]), IS_MARKETING, 0)
    assert actual == pytest.approx(np.array([conversions, revenue]))

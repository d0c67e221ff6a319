import numpy as np
import pytest

from mta_duck.planning.holdout import size_holdouts


@pytest.mark.parametrize("credit", [400.0, 1500.0])
def test_holdout_has_the_stated_power(credit):
    holdouts = size_holdouts(np.array([credit]), np.array([8000.0]), np.array([1e5]), 90)
    share, scale, rng = holdouts.shares[0], holdouts.days[0] / 90, np.random.default_rng(0)
    treated, control = (rng.poisson(mean * scale, 20_000) for mean in (8000 * (1 - share), (8000 - credit) * share))
    z_scores = (treated / (1 - share) - control / share) / np.sqrt((treated + control) / (share * (1 - share)))
    assert (z_scores > 1.96).mean() == pytest.approx(0.8, abs=0.03)

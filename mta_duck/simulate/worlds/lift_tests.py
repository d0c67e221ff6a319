"""Simulated user-level holdout tests."""

import numpy as np

from mta_duck.simulate.worlds.click_log import ORDER, ClickLog

HOLDOUT_SHARE = 0.5


def simulate_lift_test(log: ClickLog, channel: int, rng: np.random.Generator) -> tuple[float, float]:
    """Test `channel` over the whole log."""
    is_reached = np.isin(log.users, log.users[log.channels == channel])
    return draw_lift_estimate(int((is_reached & (log.channels == ORDER)).sum()), log.true_conversions[channel], rng)


def draw_lift_estimate(order_count: int, true_effect: float, rng: np.random.Generator) -> tuple[float, float]:
    """Return the measured incremental conversions and their standard error.

    The test compares Poisson order counts of the users whom the channel reaches, as a ghost-ad study does, and scales
    the difference to the whole audience, which has `order_count` orders without a holdout.
    """
    control_count = max(order_count - true_effect, 1)
    standard_error = float(np.sqrt(order_count / (1 - HOLDOUT_SHARE) + control_count / HOLDOUT_SHARE))
    return rng.normal(true_effect, standard_error), standard_error

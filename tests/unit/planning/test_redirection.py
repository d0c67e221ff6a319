import itertools

import numpy as np
import pytest

from mta_duck.planning.redirection import compute_strengths, redirect_weights
from tests.support.click_logs import (
    build_flags,
)


def test_weight_moves_to_the_first_touch_that_starts_demand():
    weights, journeys = np.array([0.2, 0.1, 0.1, 0.6, 0.3, 0.7]), np.array([0, 0, 0, 0, 4, 4])
    actual = redirect_weights(weights, journeys, np.array([1, 0, 0, 0.5, 1, 1]), np.ones(6))
    assert actual == pytest.approx([0, 0.6, 0.1, 0.3, 0.3, 0.7], abs=1e-8)


def test_weights_match_enumeration():
    rng = np.random.default_rng(0)
    weights, shares, strengths = rng.dirichlet(np.ones(4), 2).ravel(), rng.random(8), rng.random(8)
    journeys, start_probabilities = np.repeat([0, 1], 4), (1 - shares) * strengths
    expected = weights * (1 - shares)
    for is_start in map(np.array, itertools.product([False, True], repeat=8)):
        probability = np.where(is_start, start_probabilities, 1 - start_probabilities).prod()
        for source in range(8):
            targets = np.flatnonzero(is_start & (journeys == journeys[source]) & (np.arange(8) != source))
            expected[targets[0] if len(targets) else source] += probability * weights[source] * shares[source]
    assert redirect_weights(weights, journeys, shares, strengths) == pytest.approx(expected)


def test_strength_is_relative_to_the_marketing_touches_that_do_not_follow_demand():
    credit, touch_counts = np.array([500.0, 35, 5, 900, 0]), np.array([100.0, 100, 100, 100, 0])
    actual = compute_strengths(credit, touch_counts, build_flags(5, follows_intent=[3]))
    assert actual == pytest.approx([1, 1, 0.25, 1, 0])

"""A test of whether orders behave like one draw over a journey's set of channels, which `shapley` assumes.

Three nested or rival models predict whether a visit converts, as a scale for its position and customer status times
a sum of channel hazards:

    current   the visit's own channel only
    set       every distinct channel of the journey so far, whichever came last
    free      the visit's own channel and the other channels, with separate hazards

The support is the share of the free model's gain over the current model that the set model achieves.
"""

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Bools, Floats, Ints
from mta_duck.stats.hawkes.classes import assign_classes
from mta_duck.stats.hawkes.visits import WINDOW_COUNT, Sample

POSITION_COUNT = 4
ITERATION_COUNT = 60
NEUTRAL_SUPPORT = 0.5
PRIOR_LOG_LIKELIHOOD = 4.0  # shrinks the support to its prior when the data cannot separate the models
PSEUDO_COUNT = 0.1


def estimate_set_support(sample: Sample, is_scored: Bools) -> float:
    """Return a value in [0, 1], which sets the weight of `shapley` in the consensus.

    `is_scored` is false for the channels through which a buyer returns, such as Direct. Their visits favor the current
    model however the buyer was persuaded, so they only set the prior.
    """
    visits, histories, classes = sample.visits, sample.histories, assign_classes(sample)
    shape, is_active = (len(visits), int(classes.max()) + 1), histories.age_bins < WINDOW_COUNT
    current = sparse.csr_array((np.ones(len(visits)), (np.arange(len(visits)), classes[visits.channels])), shape)
    indexes = (histories.visit_indexes[is_active], classes[histories.channels[is_active]])
    earlier = sparse.csr_array((histories.touch_counts[is_active], indexes), shape)
    members = ((current + earlier) > 0).astype(float)
    cells = np.minimum(earlier.sum(1).astype(int), POSITION_COUNT - 1) * 2 + visits.is_customer
    designs, support = (current, members, sparse.hstack([current, members - current], format="csr")), NEUTRAL_SUPPORT
    for rows in (np.arange(len(visits)), np.flatnonzero(is_scored[visits.channels])):
        if visits.is_converting[rows].any():
            observations = (cells[rows], visits.is_converting[rows], sample.weights[rows])
            support = _update_support(support, [design[rows] for design in designs], *observations)
    return support


def _update_support(
    prior_support: float, designs: list[sparse.csr_array], cells: Ints, is_converting: Bools, weights: Floats
) -> float:
    """`designs` are those of the current, set and free models."""
    # Log likelihoods are in units of sampled orders, which determine their noise.
    current_score, set_score, free_score = (
        _fit_log_likelihood(design, cells, is_converting, weights) / weights[is_converting].mean() for design in designs
    )
    # Akaike's correction for the free model's additional parameters estimates its held-out score.
    best_score = max(free_score - np.count_nonzero(designs[0].sum(0)), set_score, current_score)
    gain = set_score - current_score + PRIOR_LOG_LIKELIHOOD * prior_support
    return float(np.clip(gain / (best_score - current_score + PRIOR_LOG_LIKELIHOOD), 0, 1))


def _fit_log_likelihood(design: sparse.csr_array, cells: Ints, is_converting: Bools, weights: Floats) -> float:
    """Fit rate = scales[cell] * (design @ hazards) by EM, and return its Poisson log likelihood."""
    exposures = (sparse.csr_array((weights, (cells, np.arange(len(cells))))) @ design).toarray()
    orders = np.flatnonzero(is_converting)
    order_design, order_weights = design[orders], weights[orders]
    cell_orders = np.bincount(cells[orders], order_weights, len(exposures))
    hazards, scales = np.ones(design.shape[1]), np.ones(len(exposures))
    for _ in range(ITERATION_COUNT):
        expected_orders = hazards * ((order_weights / (order_design @ hazards)) @ order_design)
        hazards = (expected_orders + PSEUDO_COUNT) / (scales @ exposures + 1)
        scales = (cell_orders + PSEUDO_COUNT) / (exposures @ hazards + PSEUDO_COUNT)
    rates = scales[cells[orders]] * (order_design @ hazards)
    return float(order_weights @ np.log(rates) - scales @ exposures @ hazards)

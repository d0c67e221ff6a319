"""The consensus member `hawkes_redirected`, in which a touch that follows demand does not start it."""

import numpy as np

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.stats.arrays import Floats, Ints

MIN_PROBABILITY = 1e-9  # keeps logarithms and quotients finite


def compute_strengths(credit: Floats, touch_counts: Floats, flags: ChannelFlags) -> Floats:
    """Return each channel's `credit` per touch, relative to the mean marketing touch that does not follow demand.

    The result is at most 1. It keeps a frequent channel without an effect from receiving redirected credit.
    """
    mean_rate = flags.starting_shares @ credit / max(flags.starting_shares @ touch_counts, 1)
    return np.minimum(credit / np.maximum(touch_counts * mean_rate, MIN_PROBABILITY), 1)


def redirect_weights(weights: Floats, journeys: Ints, redirected_shares: Floats, strengths: Floats) -> Floats:
    """Move `redirected_shares` of each touch's weight to the first other touch of its journey that started demand.

    A touch starts demand with probability (1 - redirected share) * strength, independently. If no other touch does, the
    weight stays. The result is the expectation. Arrays have shape (credited touches,), sorted by `journeys` and time.
    """
    _, starts, indexes = np.unique(journeys, return_index=True, return_inverse=True)

    def sum_earlier(values: Floats) -> Floats:
        totals = np.cumsum(values) - values
        return totals - totals[starts[indexes]]

    def sum_journey(values: Floats) -> Floats:
        return np.bincount(indexes, values)[indexes]

    start_probabilities, moved = (1 - redirected_shares) * strengths, weights * redirected_shares
    pass_probabilities = np.maximum(1 - start_probabilities, MIN_PROBABILITY)
    log_probabilities = np.log(pass_probabilities)
    # A touch always passes on its own moved weight, so its factor is divided out of the products.
    passed = moved / pass_probabilities
    offered = sum_earlier(passed) + sum_journey(moved) - sum_earlier(moved) - moved
    received = np.exp(sum_earlier(log_probabilities)) * start_probabilities * offered.clip(0)
    redirected = weights - moved + received + passed * np.exp(sum_journey(log_probabilities))
    # The cumulative sums lose precision on long arrays.
    return redirected * sum_journey(weights) / np.maximum(sum_journey(redirected), MIN_PROBABILITY)

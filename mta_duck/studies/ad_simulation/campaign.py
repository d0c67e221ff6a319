"""The simulated campaign of Dalessandro et al. 2012 (section 4.3 and Table 1), drawn on counts.

A set of channels is a bitmask in which bit k is channel k.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import ndtr, ndtri

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.shapley import get_all_subsets

GROUPS = ("prospecting",) * 8 + ("retargeting",) * 4 + ("search",) * 2
CHANNELS = tuple(f"{number:02} {group}" for number, group in enumerate(GROUPS, 1))
REACH = np.array([5, 10, 10, 15, 15, 20, 20, 25, 2.5, 2.5, 3, 3.5, 0.5, 0.5]) / 100
RATES = np.array([0.1, 0.08, 0.07, 0.05, 0.05, 0.01, 0.008, 0.008, 0.5, 0.4, 0.3, 0.25, 1, 2]) / 100
PUBLISHED_LAST_TOUCH = np.array([1023, 1932, 1854, 2491, 3134, 2998, 3558, 4406, 3921, 3375, 3468, 3728, 2109, 5329])
PUBLISHED_MULTI_TOUCH = np.array([2176, 3284, 3085, 3434, 3143, 736, 260, 409, 5673, 4489, 4068, 3997, 2430, 5045])
SATURATION = 0.95
CORRELATION_WITHIN_GROUPS, CORRELATION_BETWEEN_GROUPS = 0.4, 0.1

_SETS = np.arange(1 << len(CHANNELS))
MEMBERSHIP = (_SETS[:, None] >> np.arange(len(CHANNELS))) & 1  # (sets, channels)
_STATES_PER_BATCH = 1 << 16


@dataclass(frozen=True)
class Campaign:
    """Users by the set of channels that they saw: (sets,)."""

    converting_count: Ints
    non_converting_count: Ints


@cache
def compute_set_probabilities() -> Floats:
    """Return the probability of exposure to exactly each set.

    The paper's correlated normals are a factor for the user, one for each group, and independent noise. Given the
    factors the channels are independent, so quadrature over them replaces a draw for every user.
    """
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    weights /= weights.sum()
    user_variance, group_variance = CORRELATION_BETWEEN_GROUPS, CORRELATION_WITHIN_GROUPS - CORRELATION_BETWEEN_GROUPS
    factors = np.sqrt(user_variance) * nodes[:, None, None] + np.sqrt(group_variance) * nodes[:, None]
    # (user factor, group factor, channels)
    exposure_probabilities = ndtr((ndtri(REACH) - factors) / np.sqrt(1 - user_variance - group_variance))
    given_user = np.ones((len(nodes), len(_SETS)))
    for group in dict.fromkeys(GROUPS):
        first, size = GROUPS.index(group), GROUPS.count(group)
        probabilities = exposure_probabilities[:, :, None, first : first + size]
        subsets = weights @ np.where(MEMBERSHIP[: 1 << size, :size], probabilities, 1 - probabilities).prod(axis=-1)
        given_user *= subsets[:, (_SETS >> first) % (1 << size)]
    return weights @ given_user


def compute_conversion_probabilities() -> Floats:
    """Evaluate equation 6 for each set."""
    return -np.expm1(MEMBERSHIP @ np.log1p(-RATES)) * SATURATION ** MEMBERSHIP.sum(axis=1)


def compute_true_shares() -> Floats:
    """Return each channel's share of the Shapley values of equation 6, over the whole population."""
    values, totals = compute_conversion_probabilities(), np.zeros(len(CHANNELS))
    for size in range(1, len(CHANNELS) + 1):
        sets, scheme = np.flatnonzero(MEMBERSHIP.sum(axis=1) == size), get_all_subsets(size)
        players = np.nonzero(MEMBERSHIP[sets])[1].reshape(-1, size)
        shares = (
            scheme.compute_shapley_values(values[scheme.sum_by_coalition(1 << players)])
            * compute_set_probabilities()[sets, None]
        )
        totals += np.bincount(players.ravel(), shares.ravel(), len(CHANNELS))
    return totals / totals.sum()


@cache
def compute_last_touch_weights() -> Floats:
    """Return each channel's relative probability of being a user's last touch.

    The paper does not say how it orders the ads, so these are scaled toward its last-touch column. They cannot
    reach it: its search channels have more last touches than equation 6 gives them conversions.
    """
    membership = MEMBERSHIP[1:].astype(float)
    conversions = (compute_set_probabilities() * compute_conversion_probabilities())[1:]
    weights = np.ones(len(CHANNELS))
    for _ in range(10):
        weights = PUBLISHED_LAST_TOUCH / ((conversions / (membership @ weights)) @ membership)
        weights /= weights.sum()
    return weights


def draw_campaign(user_count: int, rng: np.random.Generator) -> Campaign:
    """Draw the counts of each set. Unexposed users never convert and are omitted, as in an ad server's log."""
    reached = rng.multinomial(user_count, compute_set_probabilities() / compute_set_probabilities().sum()) * (_SETS > 0)
    converting_count = rng.binomial(reached, compute_conversion_probabilities())
    return Campaign(converting_count, reached - converting_count)


def draw_paths(campaign: Campaign, separator: str, rng: np.random.Generator) -> pa.Table:
    """Draw a path table. Each user's channels are drawn from last to first, by their last-touch weights."""
    tables = []
    for is_converting, counts in enumerate((campaign.non_converting_count, campaign.converting_count)):
        sets = np.flatnonzero(counts)
        pending = [(sets, counts[sets], np.empty((len(sets), 0), np.int8))]
        while pending:
            remaining_sets, users, suffixes = pending.pop()
            probabilities = MEMBERSHIP[remaining_sets] * compute_last_touch_weights()
            split = rng.multinomial(users, probabilities / probabilities.sum(axis=1, keepdims=True))
            state, channel = np.nonzero(split)
            remaining_sets, users = remaining_sets[state] ^ (1 << channel), split[state, channel]
            suffixes = np.column_stack([channel.astype(np.int8), suffixes[state]])
            is_complete, unfinished = remaining_sets == 0, np.flatnonzero(remaining_sets)
            tables.append(_build_path_table(suffixes[is_complete], users[is_complete], is_converting, separator))
            for first in range(0, len(unfinished), _STATES_PER_BATCH):
                batch = unfinished[first : first + _STATES_PER_BATCH]
                pending.append((remaining_sets[batch], users[batch], suffixes[batch]))
    return pa.concat_tables(tables)


def _build_path_table(steps: Ints, users: Ints, is_converting: int, separator: str) -> pa.Table:
    names = pa.array(CHANNELS)
    paths = pc.binary_join_element_wise(*(names.take(step) for step in steps.T.copy()), separator)
    conversions = users * is_converting
    return pa.table({"path": paths, "total_conversions": conversions, "total_null": users - conversions})

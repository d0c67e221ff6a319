"""A Markov chain of journeys, as counts."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints, Ragged


@dataclass(frozen=True)
class Chain:
    """State 0 is the start. Arrays are (states,) unless noted."""

    states: Ints  # each state's code, ascending
    membership: sparse.csc_array  # (states, channels): not 0 where the state contains the channel
    transition_counts: sparse.csr_array  # (states, states): journeys from one state to the next
    converting_count: Floats  # journeys that end in this state with a conversion
    non_converting_count: Floats  # journeys that end in this state without one
    revenue: Floats  # revenue of the journeys that end in this state

    @property
    def departures(self) -> Floats:
        return self.transition_counts.sum(axis=1) + self.converting_count + self.non_converting_count


@dataclass(frozen=True)
class StateSequences:
    """The paths of a chain, as sequences of state indexes without the start state. Counts are (paths,)."""

    states: Ragged
    converting_count: Floats
    non_converting_count: Floats


def build_chain(
    sources: Ints,
    targets: Ints,
    converting_count: Floats,
    non_converting_count: Floats,
    revenue: Floats,
    order: int,
    digit_channels: Ints,
    channel_count: int,
) -> Chain:
    """Build a chain from transitions between state codes, where target -1 is a journey's end.

    A code has `order` digits in base `len(digit_channels)`. A digit above 0 encodes `digit_channels[digit]`.
    """
    states = np.union1d([0], np.unique_values(sources))
    state_count, base = len(states), len(digit_channels)
    source, is_end = np.searchsorted(states, sources), targets < 0
    indexes = source[~is_end], np.searchsorted(states, targets[~is_end])
    transition_counts = sparse.coo_array(
        ((converting_count + non_converting_count)[~is_end], indexes), shape=(state_count, state_count)
    ).tocsr()

    digits = states[:, None] // base ** np.arange(order, dtype=np.int64) % base
    occupied = np.nonzero(digits)
    membership = sparse.coo_array(
        (np.ones(len(occupied[0])), (occupied[0], digit_channels[digits[occupied]])), shape=(state_count, channel_count)
    )
    terminal_counts = (
        np.bincount(source[is_end], count[is_end], state_count).astype(float)
        for count in (converting_count, non_converting_count, revenue)
    )
    return Chain(states, membership.tocsc(), transition_counts, *terminal_counts)

"""One state for each frequent channel and one for all rare channels, which bounds the cost of the imputers."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups

MAX_STATES = 32


@dataclass(frozen=True)
class StateAggregation:
    states: Ints  # (channels + 1,) the state of each channel, and last UNKNOWN, which maps to itself
    channels: Ints  # (channels,) non-imputable channels first, then by descending volume
    rare_channel_shares: Floats  # the shares of the channels within the last state
    repeat_rate: float  # P(same channel) for two adjacent touches in the last state

    @classmethod
    def from_touches(cls, touches: Ragged, counts: Floats, is_imputable: Bools) -> StateAggregation:
        channel_count = len(is_imputable)
        weights = np.repeat(counts, touches.lengths)
        volumes = np.bincount(touches.values + 1, weights, channel_count + 1)[1:]
        order = np.lexsort((-volumes, is_imputable))
        last_state = min(channel_count, MAX_STATES) - 1
        states = np.append(np.argsort(order).clip(max=last_state), UNKNOWN).astype(np.int8)
        rare_volumes = volumes[order[last_state:]] + 1e-12

        is_rare = states[touches.values] == last_state
        is_pair = is_rare & np.roll(is_rare, 1)
        is_pair[touches.offsets[:-1]] = False
        pairs = np.flatnonzero(is_pair)
        repeats = weights[pairs][touches.values[pairs] == touches.values[pairs - 1]].sum()
        return cls(states, order, rare_volumes / rare_volumes.sum(), repeats / (weights[pairs].sum() + 1))

    def draw_channels(
        self, groups: JourneyGroups, recorded: Ints, imputed_states: Ints, rng: np.random.Generator
    ) -> Ints:
        """Draw a channel for each of `imputed_states`. `recorded` has the channels of the groups' touches.

        A touch in the last state copies an adjacent touch in that state at `repeat_rate`, or is drawn from
        `rare_channel_shares`.
        """
        channels, last_state = self.channels[imputed_states], len(self.channels) - len(self.rare_channel_shares)
        if len(self.rare_channel_shares) == 1:
            return channels
        rare_touches = np.flatnonzero(imputed_states == last_state)
        indexes = groups.unknown_indexes[rare_touches]
        repeats = (np.diff(indexes, prepend=-2) == 1) & (groups.previous_states[indexes] == UNKNOWN)
        runs = np.cumsum(~(repeats & (rng.random(len(rare_touches)) < self.repeat_rate))) - 1
        run_channels = rng.choice(self.channels[last_state:], len(rare_touches), p=self.rare_channel_shares)
        for step, neighbours in (1, groups.next_states), (-1, groups.previous_states):
            is_repeated = (neighbours[indexes] == last_state) & (rng.random(len(rare_touches)) < self.repeat_rate)
            run_channels[runs[is_repeated]] = recorded[indexes[is_repeated] + step]
        channels[rare_touches] = run_channels[runs]
        return channels

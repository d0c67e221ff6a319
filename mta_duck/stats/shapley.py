"""Shapley values of many games of one size at once (Dalessandro et al. 2012, equations 4 and 5).

A scheme enumerates the coalitions that it needs. `sum_by_coalition` sums a value for each player, from
(games, players) to (games, coalitions), and `compute_shapley_values` maps coalition values back to players.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from mta_duck.stats.arrays import Bools, Floats, Ints

_SAMPLED_COALITIONS = 2048


@dataclass(frozen=True)
class AllSubsets:
    """The exact value, from all 2^players coalitions."""

    player_count: int

    def __len__(self) -> int:
        return 1 << self.player_count

    def sum_by_coalition(self, by_player: NDArray) -> NDArray:
        return by_player @ self._membership.astype(by_player.dtype, copy=False)

    def compute_shapley_values(self, values: Floats) -> Floats:
        return values @ self._weights

    @cached_property
    def is_member(self) -> Bools:
        """(coalitions, players)"""
        return self._membership.T > 0

    @cached_property
    def _membership(self) -> Floats:
        """(players, coalitions)"""
        return ((np.arange(len(self)) >> np.arange(self.player_count)[:, None]) & 1).astype(float)

    @cached_property
    def _weights(self) -> Floats:
        """Equation 5: a coalition's value has a positive weight for its members and a negative one for the others."""
        other_counts = (self._membership.sum(axis=0) - self._membership).T
        return (2 * self._membership.T - 1) / (self.player_count * comb(self.player_count - 1, other_counts))


@dataclass(frozen=True)
class Permutations:
    """Each player's mean marginal contribution over `permutations`."""

    permutations: Ints  # (orderings, players)

    def __len__(self) -> int:
        return self.permutations.size + len(self.permutations)

    def sum_by_coalition(self, by_player: NDArray) -> NDArray:
        totals = np.zeros((len(by_player), len(self.permutations), self.permutations.shape[1] + 1), by_player.dtype)
        np.cumsum(by_player[:, self.permutations], axis=2, out=totals[:, :, 1:])
        return totals.reshape(len(by_player), -1)

    def compute_shapley_values(self, values: Floats) -> Floats:
        return (values[:, self._predecessors + 1] - values[:, self._predecessors]).mean(axis=1)

    @cached_property
    def is_member(self) -> Bools:
        """(coalitions, players)"""
        player_count = self.permutations.shape[1]
        positions = np.argsort(self.permutations, axis=1)
        return (positions[:, None] < np.arange(player_count + 1)[:, None]).reshape(-1, player_count)

    @cached_property
    def _predecessors(self) -> Ints:
        """(orderings, players): the coalition that each player joins."""
        offsets = np.arange(len(self.permutations))[:, None] * (self.permutations.shape[1] + 1)
        return np.argsort(self.permutations, axis=1) + offsets


CoalitionScheme = AllSubsets | Permutations


@cache
def get_all_subsets(player_count: int) -> AllSubsets:
    return AllSubsets(player_count)


def get_identity_permutation(player_count: int) -> Permutations:
    return Permutations(np.arange(player_count)[None])


def sample_permutations(player_count: int, rng: np.random.Generator) -> Permutations:
    """Sample permutations with their rotations and reversals, so each player takes each position equally often."""
    shuffles = np.argsort(rng.random((max(1, _SAMPLED_COALITIONS // (2 * player_count**2)), player_count)), axis=1)
    rotations = (np.arange(player_count)[:, None] + np.arange(player_count)) % player_count
    permutations = shuffles[:, rotations].reshape(-1, player_count)
    return Permutations(np.concatenate([permutations, permutations[:, ::-1]]))

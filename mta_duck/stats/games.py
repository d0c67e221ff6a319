"""The cooperative game of each cohort: players are channels, and a coalition's value is its conversion probability."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.design import Design, RateModel, Trials
from mta_duck.stats.shapley import CoalitionScheme, get_all_subsets, get_identity_permutation, sample_permutations

MAX_EXACT_CHANNELS = 12
_COALITIONS_PER_BATCH = 1 << 16


@dataclass(frozen=True)
class PlayerOrderings:
    """The players of each game: a cohort, and the indexes of its channels in `Design.sets.values`."""

    cohorts: Ints  # (games,)
    value_indexes: Ragged
    is_ordered: bool = False  # whether only this permutation is evaluated

    @classmethod
    def from_cohorts(cls, design: Design, cohorts: Ints) -> PlayerOrderings:
        return cls(cohorts, Ragged.from_lengths(design.sets.get_value_indexes(cohorts), design.sizes[cohorts]))

    @classmethod
    def from_paths(cls, sets: Ragged, paths: Ragged, cohorts: Ints) -> PlayerOrderings:
        """Build one game for each path, with the channels ordered by first occurrence."""
        width = int(sets.values.max(initial=0)) + 1
        first_indexes = np.sort(np.unique(paths.rows * width + paths.values, return_index=True)[1])
        search_keys = cohorts[paths.rows[first_indexes]].astype(np.int64) * width + paths.values[first_indexes]
        indexes = np.searchsorted(sets.rows * width + sets.values, search_keys)
        return cls(cohorts, Ragged.from_lengths(indexes, sets.lengths[cohorts]), is_ordered=True)


@dataclass(frozen=True)
class Payoffs:
    channels: Floats  # one for each of `Design.sets.values`
    baseline: Floats  # (cohorts,)


class CohortGames:
    """Splits each cohort's conversion probability among its channels and the baseline.

    Where unexposed users were observed, the empty coalition has the model's value for its stratum, and that is the
    baseline (Dalessandro et al. 2012, equation 4). Otherwise it has the value 0, and the confounders are one more
    player (section 4.4), which moves a journey from the stratum with the lowest conversion rate to its own.
    That is never one of `repeat_strata`, since a user who has just ordered may have no more to buy.
    """

    def __init__(
        self,
        design: Design,
        trials: Trials,
        orderings: PlayerOrderings,
        has_unexposed: bool,
        rng: np.random.Generator,
        repeat_strata: Ints | None = None,
    ) -> None:
        self._design, self._orderings, self._has_unexposed = design, orderings, has_unexposed
        self._confounder_count = int(not has_unexposed and len(design.indicators) > 1)
        journeys = np.bincount(design.strata, trials.journeys, len(design.indicators))
        if repeat_strata is not None:
            journeys[repeat_strata] = 0
        self._common_strata = np.flatnonzero(journeys >= 0.1 * journeys.max())
        self._batches_by_size: list[_GameBatch] = []
        self._cached_batches: list[_GameBatch] | None = None
        self.coalition_counts = np.zeros(len(orderings.cohorts))  # in each game
        sizes = orderings.value_indexes.lengths
        for size in np.unique(sizes[sizes > 0]).tolist():
            scheme, games = self._choose_scheme(size, rng), np.flatnonzero(sizes == size)
            indexes = orderings.value_indexes.offsets[games, None] + np.arange(size)
            if size > MAX_EXACT_CHANNELS and not orderings.is_ordered:
                indexes = rng.permuted(indexes, axis=1)  # so that the games' sampling errors cancel
            channels = design.sets.values[orderings.value_indexes.values[indexes]]
            self._batches_by_size.append(_GameBatch(scheme, self._confounder_count, games, indexes, channels))
            self.coalition_counts[games] = len(scheme)

    def select_games(self, is_selected: Bools) -> CohortGames:
        """Return a subset for repeated evaluation, with the same permutations. Other games give channels payoff 0."""
        subset = copy.copy(self)
        subset._cached_batches = [
            chunk for batch in self._batches_by_size for chunk in batch.take(is_selected[batch.games]).split_chunks()
        ]
        subset.coalition_counts = self.coalition_counts * is_selected
        return subset

    def compute_payoffs(self, model: RateModel, weights: Floats | None = None) -> Payoffs:
        """Return each cohort's payoffs, summed over its games with the (games,) `weights`."""
        design, orderings = self._design, self._orderings
        unexposed = model.predict_probability(_EmptySets(design))
        reference_stratum = int(self._common_strata[np.argmin(unexposed[self._common_strata])])
        strata = design.strata[orderings.cohorts]
        channels = np.zeros(len(orderings.value_indexes.values))
        baseline = unexposed[strata] if self._has_unexposed else np.zeros(len(strata))
        for batch in self._iterate_batches():
            coalitions = _Coalitions(design, batch, strata[batch.games, None], reference_stratum)
            values = model.predict_probability(coalitions)
            if not self._has_unexposed:
                values[:, batch.empty_coalitions] -= unexposed[reference_stratum]
            shares = batch.scheme.compute_shapley_values(values)
            channels[batch.value_indexes] = shares[:, self._confounder_count :]
            if self._confounder_count:
                baseline[batch.games] = shares[:, 0]
        if weights is not None:
            channels, baseline = channels * weights[orderings.value_indexes.rows], baseline * weights
        return Payoffs(
            channels=np.bincount(orderings.value_indexes.values, channels, len(design.sets.values)).astype(float),
            baseline=np.bincount(orderings.cohorts, baseline, len(design)).astype(float),
        )

    def _iterate_batches(self) -> Iterable[_GameBatch]:
        """Return the batches. Only a subset from `select_games` caches them and their cohort lookups."""
        return (
            (chunk for batch in self._batches_by_size for chunk in batch.split_chunks())
            if self._cached_batches is None
            else self._cached_batches
        )

    def _choose_scheme(self, channel_count: int, rng: np.random.Generator) -> CoalitionScheme:
        player_count = channel_count + self._confounder_count
        if self._orderings.is_ordered:
            return get_identity_permutation(player_count)
        return (
            get_all_subsets(player_count)
            if channel_count <= MAX_EXACT_CHANNELS
            else sample_permutations(player_count, rng)
        )


@dataclass(frozen=True)
class _GameBatch:
    """Games with equal player counts. If the confounders are a player, they are player 0."""

    scheme: CoalitionScheme
    confounder_count: int
    games: Ints
    value_indexes: Ints  # (games, size) in `PlayerOrderings.value_indexes.values`
    channels: Ints  # (games, size)

    def take(self, rows: Bools | slice) -> _GameBatch:
        return replace(
            self, games=self.games[rows], value_indexes=self.value_indexes[rows], channels=self.channels[rows]
        )

    def split_chunks(self) -> Iterator[_GameBatch]:
        chunk_size = _COALITIONS_PER_BATCH // len(self.scheme) + 1
        return (self.take(slice(start, start + chunk_size)) for start in range(0, len(self.games), chunk_size))

    @cached_property
    def rows_by_reference(self) -> dict[int, Ints]:
        """A cache of the coalitions' cohort rows, by reference stratum."""
        return {}

    def sum_by_coalition(self, by_channel: NDArray, confounders: float = 0) -> NDArray:
        if self.confounder_count:
            by_channel = np.insert(by_channel, 0, confounders, axis=1)
        return self.scheme.sum_by_coalition(by_channel)

    @cached_property
    def sizes(self) -> Ints:
        return self.sum_by_coalition(np.ones(self.channels[:1].shape)).astype(
            np.int8 if self.channels.shape[1] < 128 else int
        )

    @property
    def is_member(self) -> Bools:
        """(coalitions, size): whether each coalition contains each of a game's channels."""
        return self.scheme.is_member[:, self.confounder_count :]

    @cached_property
    def empty_coalitions(self) -> Ints:
        return np.flatnonzero(self.sizes == 0)

    @cached_property
    def has_confounders(self) -> NDArray[np.bool_]:
        return self.sum_by_coalition(np.zeros(self.channels[:1].shape), confounders=1) > 0


@dataclass(frozen=True)
class _Coalitions:
    """(games, coalitions) of one batch, as `ChannelSets`."""

    design: Design
    batch: _GameBatch
    cohort_strata: Ints
    reference_stratum: int

    @property
    def sizes(self) -> Ints:
        return self.batch.sizes

    @cached_property
    def strata(self) -> Ints:
        return (
            np.where(self.batch.has_confounders, self.cohort_strata, self.reference_stratum)
            if self.batch.confounder_count
            else self.cohort_strata
        )

    @property
    def rows(self) -> Ints:
        cache = self.batch.rows_by_reference
        reference_stratum = self.reference_stratum if self.batch.confounder_count else 0
        if reference_stratum not in cache:
            cache.clear()
            index = self.design.index
            keys = self.sum_by_set(index.channel_keys) + index.stratum_keys[self.strata]
            cache[reference_stratum] = index.find_subsets(keys, self.batch.channels, self.batch.is_member, self.strata)
        return cache[reference_stratum]

    def sum_by_set(self, by_channel: NDArray) -> NDArray:
        return self.batch.sum_by_coalition(by_channel[self.batch.channels])


@dataclass(frozen=True)
class _EmptySets:
    """The empty set of channels in each stratum, as `ChannelSets`."""

    design: Design

    @property
    def strata(self) -> Ints:
        return np.arange(len(self.design.indicators))

    @property
    def sizes(self) -> Ints:
        return np.zeros_like(self.strata)

    @property
    def rows(self) -> Ints:
        return self.design.index.find_empty_sets()

    def sum_by_set(self, by_channel: Floats) -> Floats:
        return np.zeros(len(self.design.indicators))

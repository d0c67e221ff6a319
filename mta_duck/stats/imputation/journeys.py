"""Paths with unknown touches, and the groups of equal journeys that are fitted and completed together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.grouping import group_equal_rows

UNKNOWN = -1
# Splitting paths into groups adds at most this many touches, or doubles them if that is more.
_MAX_EXTRA_TOUCHES = 1_000_000


@dataclass(frozen=True)
class Journeys:
    touches: Ragged  # a state below `state_count`, or UNKNOWN; no row is empty
    counts: Floats  # (paths, 2): the journeys that convert, and those that do not
    covariate_levels: Ints  # (touches, covariates)
    is_imputable: Bools  # (states,) whether an unknown touch can have this state

    @property
    def state_count(self) -> int:
        return len(self.is_imputable)

    @cached_property
    def touch_weights(self) -> Floats:
        return np.repeat(self.counts.sum(axis=1), self.touches.lengths)

    @cached_property
    def has_unknown_touch(self) -> Bools:
        return np.minimum.reduceat(self.touches.values, self.touches.offsets[:-1]) == UNKNOWN


@dataclass(frozen=True)
class JourneyGroups:
    """Groups of journeys with one path and one outcome. Arrays are (groups,)."""

    journeys: Journeys
    sources: Ints  # rows of `journeys`; ascending where they come from `split_paths`
    outcomes: Ints  # columns of `journeys.counts`
    sizes: Floats

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, indexes: Ints | Bools | slice) -> JourneyGroups:
        return JourneyGroups(self.journeys, self.sources[indexes], self.outcomes[indexes], self.sizes[indexes])

    @cached_property
    def touch_indexes(self) -> Ints:
        """The index of each touch in `journeys.touches.values`."""
        return self.journeys.touches.get_value_indexes(self.sources)

    @cached_property
    def touches(self) -> Ragged:
        touches = self.journeys.touches
        return Ragged.from_lengths(touches.values[self.touch_indexes], touches.lengths[self.sources])

    @cached_property
    def unknown_indexes(self) -> Ints:
        """The indexes of the unknown touches in `touches.values`."""
        return np.flatnonzero(self.touches.values == UNKNOWN)

    @cached_property
    def unknown_groups(self) -> Ints:
        return self.touches.rows[self.unknown_indexes]

    @cached_property
    def unknown_positions(self) -> Ragged:
        """For each group, the positions of its unknown touches in its path."""
        positions = self.unknown_indexes - self.touches.offsets[self.unknown_groups]
        return Ragged.from_lengths(positions, np.bincount(self.unknown_groups, minlength=len(self)))

    @cached_property
    def previous_states(self) -> Ints:
        """The state before each touch. The start of a journey is `state_count`."""
        previous_states = np.roll(self.touches.values, 1)
        previous_states[self.touches.offsets[:-1]] = self.journeys.state_count
        return previous_states

    @cached_property
    def next_states(self) -> Ints:
        """The state after each touch. The end of a journey is `state_count` plus its outcome."""
        next_states = np.roll(self.touches.values, -1)
        next_states[self.touches.offsets[1:] - 1] = self.journeys.state_count + self.outcomes
        return next_states


def split_paths(journeys: Journeys, is_selected: Bools) -> JourneyGroups:
    """Split the selected paths into groups of one journey, or larger groups if _MAX_EXTRA_TOUCHES requires.

    The group sizes of a path sum to its counts, and are integers if the counts are.
    """
    is_included = journeys.counts > 0
    is_included[:, 1] |= ~is_included[:, 0]  # a path with zero counts is imputed too
    sources, outcomes = np.nonzero(is_included & is_selected[:, None])
    counts, lengths = journeys.counts[sources, outcomes], journeys.touches.lengths[sources]
    max_group_size = max(1.0, ((counts - 1).clip(0) * lengths).sum() / max(_MAX_EXTRA_TOUCHES, int(lengths.sum())))
    group_counts = np.ceil(counts / max_group_size).clip(1).astype(np.int64)
    groups = Ragged.from_lengths(np.repeat(np.arange(len(group_counts)), group_counts), group_counts)
    base_sizes, remainders = np.where(
        counts % 1 == 0, np.divmod(counts, group_counts), (counts / group_counts, np.zeros_like(counts))
    )
    sizes = base_sizes[groups.values] + (groups.positions < remainders[groups.values])
    return JourneyGroups(journeys, sources[groups.values], outcomes[groups.values], sizes)


def sample_paths(journeys: Journeys, touch_budget: int, rng: np.random.Generator) -> tuple[JourneyGroups, Floats]:
    """Return a weighted sample of about `touch_budget` touches, and each group's variance divided by its size.

    Inclusion probability is proportional to a path's count, so frequent paths keep their exact counts.
    """
    sources, outcomes = np.nonzero(journeys.counts if journeys.counts.any() else journeys.counts + 1)
    counts, lengths = journeys.counts[sources, outcomes], journeys.touches.lengths[sources]
    probabilities = np.ones(len(counts))
    if lengths.sum() > touch_budget and counts.any():
        probabilities = counts * touch_budget / (counts * lengths).sum()
        for _ in range(8):  # redistribute the budget that probabilities capped at 1 leave unused
            probabilities = np.minimum(probabilities * touch_budget / (probabilities.clip(max=1) * lengths).sum(), 1)
    selected = np.flatnonzero(rng.random(len(counts)) < probabilities)
    sizes = counts[selected] / probabilities[selected]
    dispersions = 1 + sizes * (1 - probabilities[selected])
    return JourneyGroups(journeys, sources[selected], outcomes[selected], sizes), dispersions


def draw_holdout_fractions(effective_sizes: Floats, share: float, rng: np.random.Generator) -> Floats:
    """Return each group's held-out fraction, holding out each of its `effective_sizes` with probability `share`."""
    unit_counts = np.rint(effective_sizes).clip(1, 1e15).astype(np.int64)
    return rng.binomial(unit_counts, share) / unit_counts


def merge_equal_imputations(groups: JourneyGroups, imputed_channels: Ints) -> tuple[Ints, Floats]:
    """Return the first group of each distinct imputation of a path, and the (imputed paths, 2) summed counts."""
    positions = groups.unknown_positions
    multipliers = np.random.default_rng(0).integers(2**64, size=(int(positions.values.max()) + 1,), dtype=np.uint64)
    hashes = np.add.reduceat(multipliers[positions.values] * imputed_channels.astype(np.uint64), positions.offsets[:-1])
    # The high bits hold the path's index itself, so groups of different paths never share a key.
    source_bits = int(groups.sources[-1]).bit_length() + 1
    keys = groups.sources.astype(np.uint64) << np.uint64(64 - source_bits) | hashes >> np.uint64(source_bits)
    first_indexes, labels = group_equal_rows(Ragged(imputed_channels, positions.offsets), keys)
    counts = np.bincount(2 * first_indexes[labels] + groups.outcomes, groups.sizes, 2 * len(groups)).reshape(-1, 2)
    first_indexes.sort()
    return first_indexes, counts[first_indexes].astype(float, copy=False)

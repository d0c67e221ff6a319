"""The input of an imputer, paths with unknown touches, and its result types."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.domain.credit import Statistic
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups, Journeys, merge_equal_imputations, split_paths
from mta_duck.stats.imputation.state_aggregation import StateAggregation

__all__ = ["UNKNOWN", "Imputation", "ImputedPaths", "IncompletePaths", "build_imputed_paths"]


@dataclass(frozen=True)
class IncompletePaths:
    """Every path with a touch, complete or not, in an order that depends only on the data.

    At least one touch is known and one is unknown. Counts are (paths,) and may be fractional.
    """

    channels: tuple[str, ...]  # the known channels, true direct among them
    touches: Ragged  # a channel index, or UNKNOWN
    converting_count: Floats
    non_converting_count: Floats
    covariates: tuple[str, ...]
    covariate_levels: Ints  # (touches, covariates): each touch's level of each covariate, from 0
    direct_channels: tuple[int, ...] = ()  # the indexes of true direct channels, which are never imputed

    @cached_property
    def is_imputable(self) -> Bools:
        """(channels,) the candidates for an unknown touch: all but true direct, unless no other channel exists."""
        is_source = ~np.isin(np.arange(len(self.channels)), self.direct_channels)
        return is_source if is_source.any() else ~is_source

    @cached_property
    def state_aggregation(self) -> StateAggregation:
        return StateAggregation.from_touches(
            self.touches, self.converting_count + self.non_converting_count, self.is_imputable
        )

    @cached_property
    def journeys(self) -> Journeys:
        """The paths, with channels mapped to the states of `state_aggregation`."""
        touches = Ragged(self.state_aggregation.states[self.touches.values], self.touches.offsets)
        is_imputable = np.bincount(self.state_aggregation.states[:-1], self.is_imputable) > 0
        return Journeys(
            touches,
            np.column_stack([self.converting_count, self.non_converting_count]),
            self.covariate_levels,
            is_imputable,
        )

    @cached_property
    def groups(self) -> JourneyGroups:
        """The journey groups that have an unknown touch."""
        return split_paths(self.journeys, self.journeys.has_unknown_touch)

    def build_channel_statistic(self, name: str, by_state: Floats) -> Statistic:
        return Statistic(name, self.channels, by_state[self.state_aggregation.states[:-1]])


@dataclass(frozen=True)
class ImputedPaths:
    """One imputation: the journeys of each path with an unknown touch, split among completed paths."""

    sources: Ints  # (imputed paths,) rows of `IncompletePaths`
    touches: Ragged
    converting_count: Floats  # with `non_converting_count`, sums to the source path's counts
    non_converting_count: Floats


@dataclass(frozen=True)
class Imputation:
    draws: Sequence[ImputedPaths]
    statistics: Sequence[Statistic] = ()
    diagnostics: Sequence[Diagnostic] = ()


def build_imputed_paths(paths: IncompletePaths, imputed_states: Ints, rng: np.random.Generator) -> list[ImputedPaths]:
    """Build the paths of each imputation from (imputations, unknown touches) states, merging equal paths."""
    groups = paths.groups
    values = paths.touches.values.astype(np.int32)[groups.touch_indexes]
    draws = []
    for states in imputed_states:
        values[groups.unknown_indexes] = channels = paths.state_aggregation.draw_channels(groups, values, states, rng)
        selected, counts = merge_equal_imputations(groups, channels)
        is_selected = np.zeros(len(groups), bool)
        is_selected[selected] = True
        touches = Ragged.from_lengths(
            values[np.repeat(is_selected, groups.touches.lengths)], groups.touches.lengths[selected]
        )
        draws.append(ImputedPaths(groups.sources[selected], touches, *counts.T))
    return draws

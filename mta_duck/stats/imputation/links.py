"""Journeys as sums of links, so that each distinct run of unknown touches is evaluated once.

A link leads from a known touch or the start, over any unknown touches, to the next known touch or the end. Links
with a common suffix share nodes: a node is an unknown touch with everything after it in its link. The nodes of depth 0
are terminal, one for each regime and state, where the two outcomes count as states.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Ints
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups


@dataclass(frozen=True)
class Links:
    counts: sparse.csr_array  # (groups, links)
    head_nodes: Ints  # (links,) the first node
    source_states: Ints  # (links,) the state that the link leaves
    depths: list[slice]  # the nodes at each depth
    parents: Ints  # (nodes,) the node that follows; ascending within a depth
    regimes: Ints  # (nodes,)
    pattern_ids: Ints  # (nodes,)
    nodes: Ints  # (unknown touches,)

    @cached_property
    def child_ranges(self) -> list[tuple[Ints, Ints]]:
        """For each depth, the distinct parents and where the children of each begin."""
        return [np.unique(self.parents[nodes], return_index=True) for nodes in self.depths]

    @cached_property
    def by_regime(self) -> sparse.csr_array:
        """(2 * regimes, nodes): sums the terminal nodes of each regime, then its unknown touches."""
        nodes, regime_count = np.arange(len(self.parents)), int(self.regimes.max()) + 1
        rows = self.regimes + regime_count * (nodes >= self.depths[0].stop)
        return sparse.csr_array((np.ones(len(nodes)), (rows, nodes)), shape=(2 * regime_count, len(nodes)))


def build_links(
    groups: JourneyGroups, regimes: Ints, regime_count: int, pattern_ids: Ints, max_run_length: int | None = None
) -> Links:
    """Build the links. `regimes` has one entry for each touch, and `pattern_ids` one for each unknown touch.

    A run of unknown touches is truncated to its last `max_run_length`.
    """
    values, unknown_indexes, width = groups.touches.values, groups.unknown_indexes, groups.journeys.state_count + 2
    touch_nodes = regimes.astype(np.int64) * width + values  # the node of each touch, set below for unknown ones
    next_nodes = np.roll(touch_nodes, -1)
    next_nodes[groups.touches.offsets[1:] - 1] = groups.journeys.state_count + groups.outcomes

    first_indexes = np.flatnonzero(groups.previous_states[unknown_indexes] != UNKNOWN)
    last_indexes = np.flatnonzero(groups.next_states[unknown_indexes] != UNKNOWN)
    emission_ids = pattern_ids * regime_count + regimes[unknown_indexes]
    emission_count = (int(pattern_ids.max(initial=0)) + 1) * regime_count
    heads, nodes = next_nodes[unknown_indexes[last_indexes]], np.zeros(len(unknown_indexes), np.int64)
    depths = [slice(0, regime_count * width)]
    keys = [np.arange(regime_count).repeat(width)]
    runs = np.arange(len(first_indexes))
    while len(runs) and len(depths) - 1 != max_run_length:
        touches = last_indexes[runs] - (len(depths) - 1)
        distinct, node_offsets = np.unique(heads[runs] * emission_count + emission_ids[touches], return_inverse=True)
        heads[runs] = nodes[touches] = depths[-1].stop + node_offsets
        depths.append(slice(depths[-1].stop, depths[-1].stop + len(distinct)))
        keys.append(distinct)
        runs = runs[touches > first_indexes[runs]]
    parents, node_emissions = np.divmod(np.concatenate(keys), emission_count)

    # A link starts at each touch that follows a known one or the start, and at an end that follows a known touch.
    touch_nodes[unknown_indexes[first_indexes]] = heads
    link_starts = np.flatnonzero(groups.previous_states != UNKNOWN)
    ends = groups.touches.offsets[1:] - 1
    known_endings = np.flatnonzero(values[ends] != UNKNOWN)
    rows = np.concatenate([groups.touches.rows[link_starts], known_endings])
    codes = np.concatenate(
        [
            touch_nodes[link_starts] * width + groups.previous_states[link_starts],
            next_nodes[ends[known_endings]] * width + values[ends[known_endings]],
        ]
    )
    is_used = np.zeros(depths[-1].stop * width, bool)
    is_used[codes] = True
    link_heads, source_states = np.divmod(np.flatnonzero(is_used), width)
    columns = np.cumsum(is_used, dtype=np.int32)[codes] - 1
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(groups), len(source_states)))
    return Links(
        counts, link_heads, source_states, depths, parents, *np.divmod(node_emissions, regime_count)[::-1], nodes
    )

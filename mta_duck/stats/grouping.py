"""Exact grouping of equal rows. A hash may sort or partition rows, but only their values decide equality."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mta_duck.stats.arrays import Bools, Ints, Ragged


def group_equal_rows(rows: Ragged, hashes: NDArray) -> tuple[Ints, Ints]:
    """Return the first row of each group, and each row's group. Rows in a group have equal values and `hashes`.

    Groups are in ascending order of hash, followed by any that a hash collision splits off.
    """
    _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    duplicates = np.flatnonzero(first_rows[groups] != np.arange(len(rows)))
    collisions = duplicates[~_compare_rows(rows, duplicates, first_rows[groups[duplicates]])]
    if len(collisions) == 0:
        return first_rows, groups
    split_rows, split_groups = group_equal_rows(rows.take(collisions), hashes[collisions])
    groups[collisions] = len(first_rows) + split_groups
    return np.append(first_rows, collisions[split_rows]), groups


def group_by_columns(columns: Iterable[NDArray]) -> tuple[Ints, Ints]:
    """Return one row of each distinct combination of `columns`, and each row's group, numbered by first occurrence."""
    first_column, *other_columns = columns
    groups, distinct = pd.factorize(first_column)
    for column in other_columns:
        codes, levels = pd.factorize(column)
        groups, distinct = pd.factorize(groups * len(levels) + codes)
    representatives = np.empty(len(distinct), np.int64)
    representatives[groups] = np.arange(len(groups))
    return representatives, groups


def _compare_rows(rows: Ragged, left: Ints, right: Ints) -> Bools:
    """Return whether row `left[i]` equals row `right[i]`, for each i."""
    is_equal = rows.lengths[left] == rows.lengths[right]
    pairs = np.flatnonzero(is_equal)
    lengths, indexes = rows.lengths[left[pairs]], rows.get_value_indexes(left[pairs])
    shifts = np.repeat(rows.offsets[right[pairs]] - rows.offsets[left[pairs]], lengths)
    mismatches = np.flatnonzero(rows.values[indexes] != rows.values[indexes + shifts])
    is_equal[pairs[np.searchsorted(np.cumsum(lengths), mismatches, side="right")]] = False
    return is_equal

"""X'WX of a sparse binary matrix, for many W. Each row's column pairs are enumerated once and cached."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints, Ragged

_PAIRS_PER_CHUNK = 1 << 22
_MAX_CACHED_PAIRS = 1 << 26  # at four bytes each; further pairs are recomputed on every call


class ColumnPairs:
    def __init__(self, rows: Ragged, column_count: int) -> None:
        self._rows, self._column_count = rows, column_count
        self._pair_counts = rows.lengths.astype(np.int64) * (rows.lengths + 1) // 2
        by_length = np.argsort(rows.lengths, kind="stable")
        boundaries = np.flatnonzero(np.diff(np.cumsum(self._pair_counts[by_length]) // _PAIRS_PER_CHUNK)) + 1
        self._chunks = np.split(by_length, boundaries)
        self._ones = np.ones(max(self._pair_counts[chunk].sum() for chunk in self._chunks))
        self._cached = [
            self._build_pair_matrix(chunk) for chunk in self._chunks[: _MAX_CACHED_PAIRS // _PAIRS_PER_CHUNK]
        ]

    def compute_gram(self, weights: Floats) -> Floats:
        """Return (columns, columns): the total weight of the rows that contain both columns."""
        totals = np.zeros(self._column_count**2)
        for chunk_index, chunk in enumerate(self._chunks):
            totals += weights[chunk] @ (
                self._cached[chunk_index] if chunk_index < len(self._cached) else self._build_pair_matrix(chunk)
            )
        triangle = totals.reshape(self._column_count, self._column_count)
        return triangle + triangle.T - np.diag(np.diag(triangle))

    def _build_pair_matrix(self, chunk: Ints) -> sparse.csr_array:
        """Return the (rows, columns squared) pair indicators of `chunk`, which is sorted by row length."""
        lengths, offsets = self._rows.lengths[chunk], np.append(0, np.cumsum(self._pair_counts[chunk])).astype(np.int32)
        pairs = np.empty(offsets[-1], np.int32)
        for start, end in pairwise([*np.flatnonzero(np.diff(lengths, prepend=-1)), len(chunk)]):
            row_columns = self._rows.values[self._rows.offsets[chunk[start:end], None] + np.arange(lengths[start])]
            first, second = np.triu_indices(lengths[start])
            pairs[offsets[start] : offsets[end]] = (
                row_columns[:, first] * self._column_count + row_columns[:, second]
            ).ravel()
        return sparse.csr_array((self._ones[: len(pairs)], pairs, offsets), shape=(len(chunk), self._column_count**2))

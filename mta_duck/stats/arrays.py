"""The array types that the statistics share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Ragged:
    """Rows of integers of any length: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Ints
    offsets: Ints

    @classmethod
    def from_lengths(cls, values: Ints, lengths: Ints) -> Ragged:
        return cls(values, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[int]]) -> Ragged:
        rows = list(rows)
        values = np.array([value for row in rows for value in row], dtype=np.int64)
        return cls.from_lengths(values, np.array([len(row) for row in rows], dtype=np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def positions(self) -> Ints:
        """The zero-based position of each value in its row."""
        return np.arange(len(self.values)) - self.offsets[self.rows]

    def get_value_indexes(self, rows: Ints) -> Ints:
        """Return the indexes in `values` of the elements of `rows`, concatenated."""
        lengths = self.lengths[rows]
        return np.repeat(self.offsets[rows] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())

    def take(self, rows: Ints) -> Ragged:
        return Ragged.from_lengths(self.values[self.get_value_indexes(rows)], self.lengths[rows])

    def to_matrix(self, column_count: int, weights: Floats | None = None) -> sparse.csr_array:
        """Return a (rows, column_count) matrix with 1, or `weights`, at each value. Duplicate entries are summed."""
        entries = np.ones(len(self.values)) if weights is None else weights
        return sparse.csr_array((entries, self.values, self.offsets), shape=(len(self), column_count))

    def hash_rows(self) -> NDArray[np.uint64]:
        """Return a platform-independent 64-bit hash of each row, to sort or partition by. Rows can collide."""
        mixed = _mix_bits((self.positions.astype(np.uint64) << np.uint64(32)) + (self.values + 2).astype(np.uint64))
        partial_sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed)])
        return np.diff(partial_sums[self.offsets])


def _mix_bits(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Apply the SplitMix64 finaliser, a bijection that diffuses each input bit over all 64 bits."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))

"""Exact keys and lookups for (set of channels, stratum) pairs."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from mta_duck.stats.arrays import Bools, Ints, Ragged

type Keys = NDArray[np.uint64]

_WORD_BITS = 64
_MAX_HASH_ATTEMPTS = 4


def encode_sets(membership: sparse.csr_array, channels: Ints, strata: Ints, stratum_count: int) -> Keys:
    """Encode uint64 `membership` as (words, sets) bit fields: the stratum, then a bit for each of `channels`."""
    stratum_bits = (stratum_count - 1).bit_length()
    words, bits = np.divmod(stratum_bits + np.arange(len(channels)), _WORD_BITS)
    masks = np.zeros((words.max(initial=0) + 1, membership.shape[1]), np.uint64)
    masks[words, channels] = np.uint64(1) << bits.astype(np.uint64)
    encoded = np.stack([membership @ mask for mask in masks])
    encoded[0] |= strata.astype(np.uint64)
    return encoded


class SetIndex:
    """Finds the row of a set in a stratum by its key: the sum of its `channel_keys` and one of `stratum_keys`.

    Keys are bit fields if those fit in 64 bits. Otherwise they are hashes, and a match is only a candidate.
    """

    def __init__(self, sets: Ragged, channel_count: int, strata: Ints, stratum_count: int) -> None:
        self._sets, self._strata = sets, strata
        stratum_bits = (stratum_count - 1).bit_length()
        self._is_exact = stratum_bits + channel_count <= _WORD_BITS
        for seed in range(_MAX_HASH_ATTEMPTS):
            if self._is_exact:
                self.channel_keys = np.uint64(1) << (stratum_bits + np.arange(channel_count)).astype(np.uint64)
                self.stratum_keys = np.arange(stratum_count, dtype=np.uint64)
            else:
                self.channel_keys, self.stratum_keys = _draw_keys(channel_count, stratum_count, seed)
            partial_sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.channel_keys[sets.values])])
            self._index = pd.Index(np.diff(partial_sums[sets.offsets]) + self.stratum_keys[strata])
            if self._index.is_unique:
                return
        raise ValueError("sets and strata contain the same set twice in one stratum.")

    def find_empty_sets(self) -> Ints:
        """Return the row of the empty set in each stratum, or -1."""
        rows, empty_rows = np.full(len(self.stratum_keys), -1), np.flatnonzero(self._sets.lengths == 0)
        rows[self._strata[empty_rows]] = empty_rows
        return rows

    def find_subsets(self, keys: Keys, channels: Ints, is_member: Bools, strata: Ints) -> Ints:
        """Return the row of each subset, or -1.

        Subset (i, j) is `channels[i, is_member[j]]`, and has `keys[i, j]`. `strata` broadcasts to the shape of `keys`.
        """
        rows = self._index.get_indexer(keys.ravel()).astype(np.int32).reshape(keys.shape)
        if self._is_exact:
            return rows
        supersets, subsets = np.nonzero(rows >= 0)
        candidates = rows[supersets, subsets]
        is_equal = self._sets.lengths[candidates] == is_member.sum(axis=1)[subsets]
        is_equal &= self._strata[candidates] == np.broadcast_to(strata, keys.shape)[supersets, subsets]
        # Sets of one size are equal if every channel of the candidate is a member of the subset.
        positions = np.full((len(channels), len(self.channel_keys)), -1, np.int16)
        np.put_along_axis(positions, channels, np.arange(channels.shape[1]), axis=1)
        actual = self._sets.take(candidates)
        actual_positions = positions[supersets[actual.rows], actual.values]
        is_equal[actual.rows[(actual_positions < 0) | ~is_member[subsets[actual.rows], actual_positions]]] = False
        rows[supersets[~is_equal], subsets[~is_equal]] = -1
        return rows


def _draw_keys(channel_count: int, stratum_count: int, seed: int) -> tuple[Keys, Keys]:
    keys = np.random.default_rng(seed).integers(1 << _WORD_BITS, size=channel_count + stratum_count, dtype=np.uint64)
    return keys[:channel_count], keys[channel_count:]

"""Draws from many categorical distributions at once."""

import numpy as np
from numpy.typing import NDArray

from mta_duck.stats.arrays import Ints

CategoryWeights = NDArray[np.floating]  # single precision is enough for a draw

_ROWS_PER_CHUNK = 4096


def draw_categories(factors: list[tuple[CategoryWeights, Ints]], rng: np.random.Generator) -> Ints:
    """Draw (draws,) categories, with probabilities proportional to the product of `table[rows]` over the factors.

    Tables are (any, categories), with fewer than 128 categories, and rows are (draws,).
    """
    tables = [table.astype(np.float32, copy=False) for table, _ in factors]
    draw_count, category_count = len(factors[0][1]), tables[0].shape[1]
    # Multiplying by a triangular matrix is several times faster than np.cumsum.
    cumulative_sum_matrix = np.tri(category_count, dtype=np.float32)
    sampled = np.empty(draw_count, np.int8)
    for start in range(0, draw_count, _ROWS_PER_CHUNK):
        chunk = slice(start, start + _ROWS_PER_CHUNK)
        weights = tables[0].take(factors[0][1][chunk], axis=0)
        for table, (_, rows) in zip(tables[1:], factors[1:], strict=True):
            weights *= table.take(rows[chunk], axis=0)
        totals = cumulative_sum_matrix @ weights.T
        thresholds = np.maximum(rng.random(len(weights), np.float32), np.float32(2**-25)) * totals[-1]  # above 0
        sampled[chunk] = (totals[:-1] < thresholds).view(np.int8).sum(axis=0, dtype=np.int8)
    return sampled

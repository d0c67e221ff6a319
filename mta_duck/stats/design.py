"""The design matrix of cohorts, their binomial trials, and the protocol of a conversion rate model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.stats.grouping import group_by_columns
from mta_duck.stats.set_index import SetIndex, encode_sets
from mta_duck.stats.sparse_gram import ColumnPairs

_CHUNK_SIZE = 1 << 17  # array elements that fit in the CPU cache


@dataclass(frozen=True)
class Trials:
    """Journeys by outcome: (cohorts,), or (fits, cohorts) for a batch."""

    converting_count: Floats
    non_converting_count: Floats

    @cached_property
    def journeys(self) -> Floats:
        return self.converting_count + self.non_converting_count

    @property
    def rate(self) -> float:
        """The overall conversion rate, smoothed to lie strictly between 0 and 1."""
        return float((self.converting_count.sum() + 1e-3) / (self.journeys.sum() + 2e-3))

    def take(self, rows: Ints) -> Trials:
        return Trials(self.converting_count[rows], self.non_converting_count[rows])

    def merge_rows(self, rows: Ints) -> Trials:
        """Sum the counts, with cohort i added to row `rows[i]`."""
        return Trials(
            *(np.bincount(rows, counts).astype(float) for counts in (self.converting_count, self.non_converting_count))
        )

    def compute_log_loss(self, probability: Floats) -> float:
        """Return the negative log likelihood, summed over journeys."""
        clipped = np.clip(probability, 1e-12, 1 - 1e-12)
        return -float(self.converting_count @ np.log(clipped) + self.non_converting_count @ np.log1p(-clipped))


class ChannelSets(Protocol):
    """Sets of channels, each in a stratum: cohorts, or the coalitions within them. The arrays broadcast together."""

    @property
    def sizes(self) -> Ints: ...

    @property
    def strata(self) -> Ints: ...

    @property
    def rows(self) -> Ints:
        """The cohort that has exactly this set and stratum, or -1."""

    def sum_by_set(self, by_channel: Floats) -> Floats:
        """Sum `by_channel` over the channels of each set."""


class RateModel(Protocol):
    """The probability that a journey with a given set of channels converts."""

    @property
    def parameters(self) -> Floats:
        """The constant, one for each channel, then any others."""

    def predict_probability(self, sets: ChannelSets) -> Floats: ...

    def reweight(self, trials: Trials) -> RateModel:
        """Return the model for resampled `trials`, by one Newton step on the change in the score.

        A step on the full score would leave a parameter at an active bound at 0, giving it a zero-width interval.
        """


@dataclass(frozen=True)
class Design:
    """Cohorts as rows. The terms are the intercept, the channels, then the confounders' values."""

    sets: Ragged
    channel_count: int
    strata: Ints  # (cohorts,) rows of `indicators`
    indicators: Floats  # (strata, confounder terms)

    def __len__(self) -> int:
        return len(self.sets)

    @property
    def term_count(self) -> int:
        return 1 + self.channel_count + self.indicators.shape[1]

    @property
    def channel_terms(self) -> slice:
        return slice(1, 1 + self.channel_count)

    @property
    def sizes(self) -> Ints:
        return self.sets.lengths

    @property
    def rows(self) -> Ints:
        return np.arange(len(self))

    @cached_property
    def membership(self) -> sparse.csr_array:
        """(cohorts, channels)"""
        return self.sets.to_matrix(self.channel_count)

    @cached_property
    def matrix(self) -> Any:
        """(cohorts, terms), as an array or a sparse array, whichever multiplies faster."""
        if self.term_count > 32 and len(self) * self.term_count > 8 * len(self.sets.values):
            intercept = sparse.csr_array(np.ones((len(self), 1)))
            return sparse.hstack(
                [intercept, self.membership, sparse.csr_array(self.indicators)[self.strata]], format="csr"
            )
        matrix = np.zeros((len(self), self.term_count))
        matrix[:, 0] = 1
        matrix[self.sets.rows, self.sets.values + 1] = 1
        matrix[:, 1 + self.channel_count :] = self.indicators[self.strata]
        return matrix

    def sum_by_set(self, by_channel: Floats) -> Floats:
        return self.membership @ by_channel

    def take(self, rows: Ints) -> Design:
        return Design(self.sets.take(rows), self.channel_count, self.strata[rows], self.indicators)

    def select_channels(self, channels: Ints, counts: Floats | None = None) -> tuple[Design, Ints]:
        """Return the design over `channels` only, with identical cohorts merged, and the new row of each cohort.

        `counts`, a whole number for each cohort, becomes the last term.
        """
        strata, indicators = self.strata, self.indicators
        if counts is not None:
            levels = np.arange(int(counts.max()) + 1)
            strata = strata * len(levels) + counts.astype(np.int64)
            indicators = np.column_stack([indicators.repeat(len(levels), axis=0), np.tile(levels, len(indicators))])
        words = encode_sets(self._integer_membership, channels, strata, len(indicators))
        representatives, merged_rows = group_by_columns(words)
        membership = self.membership[representatives][:, channels]
        sets = Ragged(membership.indices, membership.indptr)
        return Design(sets, len(channels), strata[representatives], indicators), merged_rows

    def compute_gram(self, weights: Floats) -> Floats:
        """Return (..., terms, terms) X'WX for (..., cohorts) `weights`."""
        matrix, batch = self.matrix, weights.reshape(-1, len(self))
        if not isinstance(matrix, np.ndarray):
            grams = np.stack([self._pairs.compute_gram(row) for row in batch])
            # The pairs give the products of 0/1 terms only.
            for term in np.flatnonzero(self.indicators.max(axis=0) > 1) - self.indicators.shape[1]:
                grams[:, term] = grams[:, :, term] = (batch * self.indicators[self.strata, term]) @ matrix
        elif len(batch) > self.term_count:
            grams = batch @ self._products
        else:
            chunk_rows = _CHUNK_SIZE // self.term_count + 1
            chunks = [slice(start, start + chunk_rows) for start in range(0, len(self), chunk_rows)]
            grams = np.stack(
                [np.sum([(matrix[chunk].T * row[chunk]) @ matrix[chunk] for chunk in chunks], axis=0) for row in batch]
            )
        return grams.reshape(*weights.shape[:-1], self.term_count, self.term_count)

    @cached_property
    def index(self) -> SetIndex:
        return SetIndex(self.sets, self.channel_count, self.strata, len(self.indicators))

    @cached_property
    def _integer_membership(self) -> sparse.csr_array:
        return self.membership.astype(np.uint64)

    @cached_property
    def _pairs(self) -> ColumnPairs:
        return ColumnPairs(Ragged(self.matrix.indices, self.matrix.indptr), self.term_count)

    @cached_property
    def _products(self) -> Floats:
        return (self.matrix[:, :, None] * self.matrix[:, None, :]).reshape(len(self), -1)

"""The second-order probabilistic model of Shao and Li (Astapov 2021, equations 2 to 4)."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints
from mta_duck.stats.design import Design

_CHUNK_SIZE = 1 << 20


@dataclass(frozen=True)
class PairRates:
    marginal_rates: Floats  # (channels,) p(y | i)
    interactions: Floats  # (channels, channels) p(y | i, j) - p(y | i) - p(y | j), and 0 on the diagonal
    is_observed: Bools  # (channels, channels) whether two different channels occur together


def compute_pair_rates(converting_count: Floats, journeys: Floats) -> PairRates:
    """Compute the rates from (channels, channels) co-occurrence counts. An unobserved pair has rate 0."""
    rates = np.divide(converting_count, journeys, out=np.zeros_like(journeys), where=journeys > 0)
    marginal_rates, is_pair = np.diag(rates), ~np.eye(len(rates), dtype=bool)
    return PairRates(
        marginal_rates, (rates - marginal_rates - marginal_rates[:, None]) * is_pair, (journeys > 0) & is_pair
    )


def compute_contribution(marginal_rates: Floats, interactions: Floats, partner_counts: Ints | int) -> Floats:
    """Evaluate equation 4 from the sum of a channel's interactions with its partners."""
    return marginal_rates + interactions / (2 * np.maximum(partner_counts, 1))


def compute_scores(rates: PairRates) -> Floats:
    """Evaluate equation 4 over the channels that co-occur with each channel."""
    return compute_contribution(
        rates.marginal_rates, (rates.interactions * rates.is_observed).sum(axis=1), rates.is_observed.sum(axis=1)
    )


def compute_scores_unseen_as_zero(rates: PairRates) -> Floats:
    """Evaluate equation 4 over all channels."""
    return compute_contribution(rates.marginal_rates, rates.interactions.sum(axis=1), len(rates.marginal_rates) - 1)


def compute_cohort_scores(rates: PairRates, design: Design) -> Floats:
    """Evaluate equation 4 over each cohort's own channels: one score for each of `design.sets.values`."""
    sets, chunk_rows = design.sets, _CHUNK_SIZE // design.channel_count + 1
    interactions = np.empty(len(sets.values))
    by_term = np.zeros((design.term_count, design.channel_count))
    by_term[design.channel_terms] = rates.interactions
    for start in range(0, len(sets), chunk_rows):
        chunk = slice(sets.offsets[start], sets.offsets[min(start + chunk_rows, len(sets))])
        interactions[chunk] = (design.matrix[start : start + chunk_rows] @ by_term)[
            sets.rows[chunk] - start, sets.values[chunk]
        ]
    return compute_contribution(rates.marginal_rates[sets.values], interactions, sets.lengths[sets.rows] - 1)

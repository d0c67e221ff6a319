"""Choose a Markov order by the likelihood of held-out journeys.

Each order predicts the next touch or the outcome from the last k touches, so all orders score the same events.
Each order backs off to the order below with a pseudo-count of 1, which keeps the loss of an unseen step finite without
masking overfitting.
"""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats, Ints, Ragged

_MAX_STEPS = 1_000_000
# Copies of a rare path often have one source. Splitting them between folds would reward overfitting.
_MAX_UNSPLIT_COUNT = 30


@dataclass(frozen=True)
class OrderScores:
    log_loss: Floats  # (orders,) per journey
    selected_order: int


def score_orders(
    paths: Ragged, converting_count: Floats, non_converting_count: Floats, max_order: int, rng: np.random.Generator
) -> OrderScores:
    """Cross-validate orders 1 to `max_order` in two folds. Select the lowest within two standard errors of the best."""
    paths, counts = _sample_journeys(paths, np.stack([converting_count, non_converting_count]), rng)
    outcome, path = np.nonzero(counts)
    symbol_count = int(paths.values.max()) + 3
    sequences = _append_outcomes(paths.take(path), symbol_count - 1 - outcome)
    folds = _split_in_two_folds(counts[outcome, path], rng)
    journeys, step_folds = folds.sum(axis=0), folds[:, sequences.rows]

    context = np.zeros(len(sequences.values), np.int64)
    pair_counts, context_counts = _count_in_training_fold(context, sequences.values, symbol_count, step_folds)
    probability = (pair_counts + 1) / (context_counts + symbol_count)
    losses = []
    for order in range(1, max_order + 1):
        lagged_symbols = np.where(sequences.positions >= order, np.roll(sequences.values, order), 0)
        context = np.unique(context * symbol_count + lagged_symbols, return_inverse=True)[1]
        pair_counts, context_counts = _count_in_training_fold(context, sequences.values, symbol_count, step_folds)
        probability = (pair_counts + probability) / (context_counts + 1)
        losses.append(np.bincount(sequences.rows, -(step_folds * np.log(probability)).sum(axis=0)) / journeys)

    by_journey = np.stack(losses)
    log_loss = by_journey @ journeys / journeys.sum()
    excess = by_journey - by_journey[log_loss.argmin()]
    squared_deviations = (excess - (log_loss - log_loss.min())[:, None]) ** 2 @ journeys
    is_equivalent = (
        log_loss - log_loss.min() <= 2 * np.sqrt(squared_deviations) / journeys.sum() + 1e-3 * log_loss.min()
    )
    return OrderScores(log_loss, int(is_equivalent.argmax()) + 1)


def _sample_journeys(paths: Ragged, counts: Floats, rng: np.random.Generator) -> tuple[Ragged, Floats]:
    """Subsample the journeys if `paths` has more than _MAX_STEPS steps."""
    rate = _MAX_STEPS / len(paths.values)
    if rate >= 1:
        return paths, counts
    rounded_counts = np.ceil(counts)
    counts = rng.binomial(rounded_counts.astype(np.int64), rate) * counts / np.maximum(rounded_counts, 1)
    selected = np.flatnonzero(counts.sum(axis=0))
    return paths.take(selected), counts[:, selected]


def _append_outcomes(paths: Ragged, outcomes: Ints) -> Ragged:
    return Ragged.from_lengths(np.insert(paths.values.astype(np.int64), paths.offsets[1:], outcomes), paths.lengths + 1)


def _split_in_two_folds(journeys: Floats, rng: np.random.Generator) -> Floats:
    """Return the (2, paths) journey counts of the folds."""
    parts = np.where(journeys > _MAX_UNSPLIT_COUNT, np.ceil(journeys), 1).astype(np.int64)
    first = journeys * rng.binomial(parts, 0.5) / parts
    return np.stack([first, journeys - first])


def _count_in_training_fold(context: Ints, symbol: Ints, symbol_count: int, folds: Floats) -> tuple[Floats, Floats]:
    """Return the (2, steps) counts, in the opposite fold, of each step's (context, symbol) pair and context."""
    pair = np.unique(context * symbol_count + symbol, return_inverse=True)[1]
    pair_counts, context_counts = (
        np.stack([np.bincount(key, fold).astype(float)[key] for fold in folds[::-1]]) for key in (pair, context)
    )
    return pair_counts, context_counts

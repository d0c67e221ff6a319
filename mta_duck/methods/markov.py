"""Markov removal effects (Anderl et al. 2016), solved exactly.

1. Compute the decrease in the chain's expected conversions and revenue when each channel is removed.
2. `markov` scales those losses to the totals.
3. `markov_journey` splits each conversion among its own channels by them.
"""

from typing import Any

import numpy as np

from mta_duck.config import limits
from mta_duck.config.resources import get_thread_count
from mta_duck.config.settings import Settings
from mta_duck.domain.credit import UNATTRIBUTED, CohortWeights, Credit, Fit, Statistic, allocate_credit
from mta_duck.domain.dataset import Dataset
from mta_duck.errors import InputError
from mta_duck.stats.arrays import Floats
from mta_duck.stats.chain import Chain
from mta_duck.stats.intervals import compute_shares
from mta_duck.stats.markov import CountPerturbations, RemovalResult, build_perturbation_map, compute_removal_effects
from mta_duck.stats.resampling import resample_counts


def fit(dataset: Dataset, settings: Settings, warm_start: Any = None) -> Fit:
    chain = dataset.chain
    assert chain is not None
    _validate_state_count(chain)
    perturbations, totals = _draw_perturbations(dataset, chain)
    if chain.converting_count.any():
        removal = compute_removal_effects(chain, perturbations, get_thread_count(settings))
    else:
        removal = RemovalResult(np.zeros(totals.shape[:2]), np.zeros((*totals.shape[:2], len(dataset.channels))))

    weights = np.maximum(removal.reward_loss[0], 0)
    # Refunds can make a loss negative. Use the losses with the sign of total revenue, or else the conversion weights.
    revenue_weights = np.maximum(removal.reward_loss[1] * np.sign(totals[1, :, :1]), 0)
    revenue_weights = np.where(revenue_weights.any(axis=1, keepdims=True), revenue_weights, weights)
    credits = {"markov": Credit(_scale_to_totals(weights, totals[0]), _scale_to_totals(revenue_weights, totals[1]))}
    if "markov_journey" in settings.methods:
        cohort_channels = dataset.cohorts.channels.values
        credits["markov_journey"] = allocate_credit(
            dataset, lambda _, row: CohortWeights(weights[row, cohort_channels]), len(weights) - 1
        )

    present_channels = np.flatnonzero(np.diff(chain.membership.indptr))
    names = [dataset.channels[channel] for channel in present_channels]
    conversion_effects, revenue_effects = removal.effects[:, present_channels]
    statistics = [
        Statistic("removal_effect", names, conversion_effects.clip(0, 1)),
        Statistic("revenue_removal_effect", names, revenue_effects),
    ]
    return Fit(credits, statistics)


def _scale_to_totals(weights: Floats, totals: Floats) -> Floats:
    credit = np.pad(compute_shares(weights) * totals[:, :1], ((0, 0), (0, 2)))
    credit[:, UNATTRIBUTED] = totals[:, 1]
    return credit


def _draw_perturbations(dataset: Dataset, chain: Chain) -> tuple[CountPerturbations | None, Floats]:
    """Return the count perturbations, and (2, 1 + replicates, 2) conversions and revenue with a touch and without."""
    totals = [dataset.totals]
    if dataset.state_sequences is None or dataset.paths is None or not chain.converting_count.any():
        return None, np.stack(totals, axis=1)

    sequences, observed = dataset.state_sequences, dataset.paths.outcomes
    is_touched, is_converting = dataset.paths.touches.lengths > 0, sequences.converting_count > 0
    map_to_chain, perturbations = build_perturbation_map(chain, sequences), []
    cost = (
        12 * len(sequences.non_converting_count)
        + len(sequences.states.values)
        + 4 * chain.transition_counts.nnz
        + len(dataset.cohorts.channels.values)
    )
    for replicate in range(1, dataset.get_replicate_count(cost) + 1):
        sampled = dataset.resample_paths(replicate)
        converting_count, revenue = np.zeros((2, len(sequences.non_converting_count)))
        converting_count[is_converting] = (sampled.converting_count - observed.converting_count)[is_touched]
        revenue[is_converting] = (sampled.revenue - observed.revenue)[is_touched]
        non_converting_count = (
            resample_counts(sequences.non_converting_count, dataset.create_rng("walks", replicate))
            - sequences.non_converting_count
        )
        perturbations.append(map_to_chain(converting_count + non_converting_count, converting_count, revenue))
        totals.append(np.stack([sampled.conversions, sampled.revenue]) @ np.stack([is_touched, ~is_touched], axis=1))
    transition_counts, departures, rewards = zip(*perturbations, strict=True)
    stacked = CountPerturbations(np.stack(transition_counts), np.stack(departures), np.stack(rewards, axis=1))
    return stacked, np.stack(totals, axis=1)


def _validate_state_count(chain: Chain) -> None:
    state_count, channel_count = chain.membership.shape
    limit = limits.get_max_markov_states(channel_count)
    if state_count > limit:
        raise InputError(
            f"The setting markov_order gives {state_count:,} states, and the limit at {channel_count:,} channels is "
            f"{limit:,}. Choose a lower order, or auto."
        )

"""Per-channel multipliers that bring the consensus to the tested effects and conserve every conversion.

    weight = multiplier * consensus weight / max(1, the journey's sum of multiplier * consensus weight)

The rest of a journey's weight is the baseline. A channel that a test raises takes credit from the other touches of its
own journeys, and never exceeds the conversions that it touched. Untested marketing channels get multipliers that reach
their own targets, so the net increase comes from Direct and unknown touches as far as possible.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mta_duck.planning.consensus import Consensus
from mta_duck.planning.experiments import MAX_OVERLAP, ChannelEffects
from mta_duck.stats.arrays import Bools, Floats

MAX_MULTIPLIER = 1000.0
MAX_UNTESTED_MULTIPLIER = 300.0  # lower, so that a tested channel prevails when Direct has no credit left
MAX_TOUCHED_SHARE = 0.9  # of a channel's touched conversions, or of all conversions, before effects are scaled down
MIN_OVERLAP_SCALE = 0.8  # keeps a tested channel near its test
MAX_ITERATION_COUNT = 200
TOLERANCE = 1e-4
Z_SCORE = 1.96


@dataclass(frozen=True)
class Calibration:
    """Arrays of shape (channels,)."""

    multipliers: Floats
    is_capped: Bools  # the tested effect is not reached at MAX_MULTIPLIER


def scale_overlapping_effects(
    effects: ChannelEffects, credit: Floats, touched_conversions: Floats, is_marketing: Bools
) -> ChannelEffects:
    """Scale all marketing channels' effects alike if they exceed the conversions available, which keeps their shares.

    The scale removes at most `effects.overlap`, and only the part of an effect that exceeds its credit.
    """
    is_scaled = is_marketing & (effects.ratios <= MAX_OVERLAP)
    targets, credited = (effects.ratios * credit)[is_scaled], credit[is_scaled]
    available = MAX_TOUCHED_SHARE * np.append(touched_conversions[is_scaled], credit.sum())
    # A channel's credit is available to it, even if that is all that it touched.
    available = np.maximum(available, np.append(credited, credited.sum()))
    load = (np.append(targets, targets.sum()) / np.maximum(available, 1)).max()
    scale = max(1 / max(load, 1), 1 / effects.overlap, MIN_OVERLAP_SCALE)
    return replace(effects, ratios=np.maximum(scale * effects.ratios, np.minimum(effects.ratios, 1)))


def solve_multipliers(
    weights: sparse.csr_array, conversions: Floats, effects: ChannelEffects, is_marketing: Bools
) -> Calibration:
    """`weights` is the consensus, of shape (journeys, channels). Identical journeys may share a row."""
    targets = effects.ratios * (conversions @ weights)
    limits = np.select([effects.is_tested, is_marketing], [MAX_MULTIPLIER, MAX_UNTESTED_MULTIPLIER], 1)
    multipliers = np.minimum(effects.ratios, limits)
    for _ in range(MAX_ITERATION_COUNT):
        credit = sum_calibrated_credit(weights, conversions, multipliers)
        factors = np.divide(targets, credit, np.ones(len(credit)), where=credit > 0)
        previous, multipliers = multipliers, np.minimum(multipliers * factors, limits)
        if np.allclose(multipliers, previous, rtol=TOLERANCE, atol=0):
            break
    return Calibration(multipliers, effects.is_tested & (factors > 1.01))


def sum_calibrated_credit(weights: sparse.csr_array, amounts: Floats, multipliers: Floats) -> Floats:
    """Return each channel's credit of the journeys' `amounts`. The baseline is `amounts.sum()` less their sum."""
    return multipliers * ((amounts / np.maximum(weights @ multipliers, 1)) @ weights)


def calibrate_consensus(consensus: Consensus, calibrated: Floats, effects: ChannelEffects) -> Consensus:
    """Replace the estimate by `calibrated`, and a measured channel's interval by its posterior.

    Another channel's interval extends by the credit that it gained or lost.
    """
    margins = Z_SCORE * effects.deviations * np.abs(consensus.estimate)
    targets, shifts = effects.ratios * consensus.estimate, calibrated - consensus.estimate
    low = np.where(
        effects.is_measured, np.minimum(targets, calibrated) - margins, consensus.low + np.minimum(shifts, 0)
    )
    high = np.where(
        effects.is_measured, np.maximum(targets, calibrated) + margins, consensus.high + np.maximum(shifts, 0)
    )
    low = np.maximum(low, np.minimum(consensus.low, 0))
    return Consensus(
        calibrated, np.minimum(low, calibrated), high, np.where(effects.is_measured, margins, consensus.sampling_margin)
    )

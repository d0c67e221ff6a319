"""How far each channel's consensus credit can be trusted, the verdict on last touch, and which test to run next."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.planning.consensus import Consensus
from mta_duck.stats.arrays import Bools, Floats, Ints

MIN_CONVERSION_COUNT = 30  # in the journeys that a channel touched
VERDICT_RELATIVE_MARGIN = 0.1
AGREEMENT_RELATIVE_WIDTH = 0.5
SHORTFALL_PER_MARGIN = 0.2  # E[max(0, -Z)] / 1.96 for a standard normal Z


@dataclass(frozen=True)
class EvidenceInputs:
    """Credit is in conversions. Arrays have shape (channels,) unless stated."""

    consensus: Consensus  # calibrated, if there are experiments
    model_credits: Floats  # (models, channels) the models that must agree: `hawkes` or its stand-in, and `shapley`
    last_touch: Floats
    touched_conversions: Floats  # the conversions of the journeys that contain the channel
    flags: ChannelFlags
    is_tested: Bools
    spend: Floats | None


@dataclass(frozen=True)
class ChannelEvidence:
    """Arrays of shape (channels,)."""

    evidence: NDArray[np.str_]
    verdicts: Ints  # 1 if last touch under-rates the channel, -1 if it over-rates it, and 0 for no verdict
    is_judgeable: Bools  # whether any advice, such as "falls short of spend", may name the channel
    spend_at_risk: Floats  # NaN without spend
    test_priorities: Ints  # from 1; 0 for a channel that is not marketing


def assess_channels(inputs: EvidenceInputs) -> ChannelEvidence:
    flags, consensus = inputs.flags, inputs.consensus
    has_little_data = flags.is_too_new | flags.is_rare | (inputs.touched_conversions < MIN_CONVERSION_COUNT)
    is_judgeable = flags.is_marketing & (inputs.is_tested | ~(flags.is_confounded | has_little_data))
    verdicts = is_judgeable * _compare_with_last_touch(inputs)
    widths = consensus.high - consensus.low
    models_agree = (verdicts != 0) | (
        np.ptp(inputs.model_credits, axis=0) <= AGREEMENT_RELATIVE_WIDTH * consensus.estimate
    )
    evidence = np.select(
        [inputs.is_tested, flags.is_confounded, has_little_data, models_agree],
        ["experiment", "follows_intent", "too_little_data", "models_agree"],
        "models_disagree",
    )
    spend_at_risk = np.full(len(widths), np.nan)
    if inputs.spend is not None:
        spend_at_risk = _estimate_spend_at_risk(inputs, inputs.spend)
    order = np.lexsort((-widths, -np.nan_to_num(spend_at_risk), ~flags.is_marketing))
    return ChannelEvidence(
        evidence, verdicts, is_judgeable, spend_at_risk, flags.is_marketing * (np.argsort(order) + 1)
    )


def _compare_with_last_touch(inputs: EvidenceInputs) -> Ints:
    """Compare shares of the marketing channels' credit, which do not depend on how much a model gives to Direct."""
    is_marketing, consensus = inputs.flags.is_marketing, inputs.consensus

    def get_total(credit: Floats) -> Floats:
        return np.maximum((credit * is_marketing).sum(-1, keepdims=True), 1e-9)

    last_shares, total = inputs.last_touch / get_total(inputs.last_touch), get_total(consensus.estimate)
    gaps = consensus.estimate / total - last_shares
    signs = np.sign(gaps).astype(int)
    is_significant = (
        np.abs(gaps) > np.hypot(consensus.sampling_margin, VERDICT_RELATIVE_MARGIN * consensus.estimate) / total
    )
    is_unanimous = (np.sign(inputs.model_credits / get_total(inputs.model_credits) - last_shares) == signs).all(0)
    # The conversions that the tables show must differ in the same direction, and by more than the relative margin.
    is_consistent = signs * (consensus.estimate - inputs.last_touch) > VERDICT_RELATIVE_MARGIN * consensus.estimate
    return signs * (is_significant & is_consistent & (is_unanimous | inputs.is_tested))


def _estimate_spend_at_risk(inputs: EvidenceInputs, spend: Floats) -> Floats:
    """An untested confounded channel risks all its spend.

    For the others, value the expected shortfall of their conversions at the blended cost per conversion.
    """
    consensus = inputs.consensus
    cost_per_conversion = spend.sum() / max(consensus.estimate[spend > 0].sum(), 1)
    at_risk = np.minimum(spend, SHORTFALL_PER_MARGIN * (consensus.estimate - consensus.low) * cost_per_conversion)
    return np.where(inputs.flags.is_confounded & ~inputs.is_tested, spend, at_risk)

"""A convex mix of attribution models, with an interval for sampling noise and for their disagreement."""

from dataclasses import dataclass

import numpy as np

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.stats.arrays import Floats

MIN_MODEL_WEIGHT = 0.02  # lets experiments restore a model that the log does not support
RELATIVE_MARGIN = 0.2  # for the errors that all models share


@dataclass(frozen=True)
class ModelCredit:
    """One quantity, conversions or revenue. Arrays of shape (models, channels)."""

    estimates: Floats
    margins: Floats  # half-widths of the 95% intervals for sampling and imputation


@dataclass(frozen=True)
class Consensus:
    """Arrays of shape (channels,)."""

    estimate: Floats
    low: Floats
    high: Floats
    sampling_margin: Floats


def assign_model_weights(set_support: float | None) -> dict[str, float]:
    """Return the members and their weights. `set_support` is from `estimate_set_support`, or None for a path table."""
    if set_support is None:
        return {"shapley": 0.5, "first_touch": 0.5}
    # The set model predicts a support of 1. Latent states give a partial support while violating its assumptions.
    set_weight = set_support**2
    supports = {"hawkes": 0.0, "hawkes_redirected": 1 - set_weight, "shapley": set_weight, "first_touch": 0.0}
    free_weight = 1 - MIN_MODEL_WEIGHT * len(supports)
    return {model: MIN_MODEL_WEIGHT + free_weight * support for model, support in supports.items()}


def combine_models(credit: ModelCredit, model_weights: Floats, flags: ChannelFlags) -> Consensus:
    """Return the weighted mean and its interval.

    Fit to the log does not validate a model's causal assumptions, so the disagreement counts all models equally.
    """
    estimate = model_weights @ credit.estimates
    # The models share their data, so their sampling errors are added as if perfectly correlated.
    sampling_margin = model_weights @ credit.margins
    disagreement = np.sqrt(((credit.estimates - estimate) ** 2).mean(0))
    margin = np.sqrt(sampling_margin**2 + disagreement**2 + (RELATIVE_MARGIN * estimate) ** 2)
    # A confounded channel may have no effect, and its credit may then belong to the other marketing channels.
    is_recipient = flags.is_marketing & ~flags.is_confounded
    recipient_total = estimate[is_recipient].sum()
    transfer_ratio = estimate[flags.is_confounded].sum() / recipient_total if recipient_total > 0 else 0.0
    low = np.where(flags.is_confounded, np.minimum(estimate - margin, 0), estimate - margin)
    high = estimate + np.hypot(margin, is_recipient * estimate * transfer_ratio)
    # Net revenue can be negative, and then has neither bound.
    if (credit.estimates >= 0).all():
        low, high = low.clip(0), high.clip(max=estimate.sum())
    return Consensus(estimate, low, high, sampling_margin)

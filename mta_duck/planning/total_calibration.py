"""Calibration of channel totals, for credit that is not split by journey: a path table or a secondary variant."""

import numpy as np

from mta_duck.planning.experiments import ChannelEffects
from mta_duck.stats.arrays import Bools, Floats


def calibrate_totals(
    amounts: Floats, effects: ChannelEffects, touched_conversions: Floats, is_marketing: Bools, baseline_index: int
) -> Floats:
    """Return the (2, channels) conversions and revenue of `amounts`, with the channels at their effects.

    Removed credit goes to the baseline. Added credit comes from the baseline, Direct and unknown touches, then from the
    channels that the tests leave unchanged. A channel never exceeds the conversions that it touched.
    """
    conversions, revenue = amounts
    limits = np.maximum(touched_conversions, conversions)
    changes = np.minimum(effects.ratios * conversions, limits) - conversions
    gains, losses = changes.clip(0), (-changes).clip(0)
    shortfall = gains.sum() - losses.sum()
    has_credit = (touched_conversions > 0) | (np.arange(len(conversions)) == baseline_index)
    is_available = ~effects.is_tested & (changes == 0) & has_credit
    for is_donor in (is_available & ~is_marketing, is_available & is_marketing):
        if shortfall > 0 and (available := conversions[is_donor].sum()) > 0:
            losses += is_donor * conversions * min(shortfall / available, 1)
            shortfall -= min(shortfall, available)
    if shortfall > 0:
        gains *= losses.sum() / gains.sum()
    else:
        gains[baseline_index] -= shortfall
    if not gains.any():
        return amounts
    # Conversions move with their revenue.
    lost_revenue = revenue * np.divide(losses, conversions, np.zeros_like(losses), where=conversions > 0)
    return amounts + np.stack([gains - losses, gains / gains.sum() * lost_revenue.sum() - lost_revenue])

"""Detection of the channels that a log cannot judge."""

from dataclasses import dataclass, replace

import numpy as np

from mta_duck.stats.arrays import Bools, Floats

REFERENCE_SHARE = 0.25  # of the isolated touches
MAX_REFERENCE_OFFSET = 0.5  # the quantile at which the reference starts at a set support of 1
INTENT_ODDS_RATIO = 2.5
DEMAND_CREDIT_RATIO = 3.0  # the assumed credit of a touch that follows demand, relative to one that does not
RARE_OPENER_RATIO = 0.2  # of the share of all touches that are first in their journey
LATE_CREDIT_RATIO = 1.5  # of shapley to first_touch
Z_SCORE = 2.0
MIN_TOUCH_COUNT = 30
BUYER_ONLY_SHARE = 0.9
NEW_CHANNEL_AGE_SHARE = 0.4
NEW_CHANNEL_AGE_DAYS = 15.0


@dataclass(frozen=True)
class ChannelProfiles:
    """Arrays of shape (channels,). Counts are of touches, weighted to represent all users."""

    sampled_touch_counts: Floats  # unweighted
    touch_counts: Floats
    following_counts: Floats  # at most 3 days after a touch of another channel in the same journey
    isolated_counts: Floats  # with no touch of the same journey in the previous 3 days
    first_counts: Floats  # first in their journey
    converting_counts: Floats  # in a converting journey
    mean_age_days: Floats  # at the end of the data; 0 for a path table
    is_marketing: Bools  # false for Direct, unknown touches and the baseline


@dataclass(frozen=True)
class ChannelFlags:
    """Arrays of shape (channels,). Only marketing channels are flagged."""

    is_marketing: Bools
    following_ratios: Floats  # the odds of following another channel rather than no touch, relative to the reference
    redirected_shares: Floats  # for `redirect_weights`: the share of the credit on touches that follow demand
    follows_intent: Bools
    is_buyer_only: Bools
    is_too_new: Bools
    is_rare: Bools

    @property
    def is_confounded(self) -> Bools:
        """Whether the channel's credit may be no effect at all."""
        return self.follows_intent | self.is_buyer_only

    @property
    def starting_shares(self) -> Floats:
        """The share of each marketing channel's credit on touches that start demand; 0 for other channels."""
        return self.is_marketing * (1 - self.redirected_shares)


def classify_channels(profiles: ChannelProfiles, set_support: float = 0.5) -> ChannelFlags:
    touch_counts, is_marketing = profiles.touch_counts, profiles.is_marketing
    total = max(touch_counts.sum(), 1)
    is_rare = profiles.sampled_touch_counts < MIN_TOUCH_COUNT
    sampling_rates = profiles.sampled_touch_counts / np.maximum(touch_counts, 1e-9)
    following, isolated = (
        counts * sampling_rates + 0.5 for counts in (profiles.following_counts, profiles.isolated_counts)
    )
    # A frequent channel has fewer touches of other channels to follow.
    odds = following / isolated / np.maximum(1 - touch_counts / total, 0.01)
    reference = _compute_reference_odds(odds, profiles.isolated_counts + 1e-9, set_support)
    lower_ratios = odds / reference * np.exp(-Z_SCORE * np.sqrt(1 / following + 1 / isolated))
    expected_first_counts = profiles.sampled_touch_counts * profiles.first_counts.sum() / total
    upper_first_counts = (np.sqrt(profiles.first_counts * sampling_rates + 1) + Z_SCORE / 2) ** 2
    rarely_opens = upper_first_counts < RARE_OPENER_RATIO * expected_first_counts

    converting_shares = profiles.converting_counts / np.maximum(touch_counts, 1e-9)
    other_shares = (profiles.converting_counts.sum() - profiles.converting_counts) / np.maximum(total - touch_counts, 1)
    is_buyer_only = (converting_shares >= BUYER_ONLY_SHARE) & (other_shares < converting_shares / 2)
    mean_age_days = profiles.mean_age_days @ touch_counts / total
    is_too_new = profiles.mean_age_days < min(NEW_CHANNEL_AGE_SHARE * mean_age_days, NEW_CHANNEL_AGE_DAYS)
    is_assessed = is_marketing & ~is_rare
    # An odds ratio r implies r - 1 touches that follow demand for each that does not. Late touches have more history
    # to follow, which inflates the ratio of a new channel.
    demand_odds = DEMAND_CREDIT_RATIO * np.maximum(lower_ratios - 1, 0) * ~is_too_new
    return ChannelFlags(
        is_marketing,
        odds / reference,
        is_assessed * np.maximum(demand_odds / (1 + demand_odds), rarely_opens | is_buyer_only),
        is_assessed & (rarely_opens | (lower_ratios >= INTENT_ODDS_RATIO)),
        is_assessed & is_buyer_only,
        is_assessed & is_too_new,
        is_marketing & is_rare,
    )


def flag_late_channels(flags: ChannelFlags, first_touch: Floats, shapley: Floats) -> ChannelFlags:
    """Without times, a channel that earns far more than the conversions that it opens may only follow intent."""
    is_significant = shapley - first_touch > Z_SCORE * np.sqrt(np.abs(shapley) + first_touch)
    is_late = flags.is_marketing & ~flags.is_rare & is_significant & (shapley > LATE_CREDIT_RATIO * first_touch)
    return replace(flags, follows_intent=flags.follows_intent | is_late)


def _compute_reference_odds(odds: Floats, weights: Floats, set_support: float) -> float:
    """Return the geometric mean of the lowest `odds`, which belong to channels that arrive independently of demand.

    Where the set model holds, following another channel does not bias credit, so the reference is a higher quantile.
    """
    order = np.argsort(odds)
    quantiles = np.append(0, np.cumsum(weights[order])) / weights.sum() - MAX_REFERENCE_OFFSET * set_support
    return float(np.exp(np.average(np.log(odds[order]), weights=np.diff(quantiles.clip(0, REFERENCE_SHARE)))))

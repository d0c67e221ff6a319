"""Lift tests as evidence on the models and on their channels' credit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.stats.arrays import Bools, Floats, Ints

PRIOR_RELATIVE_DEVIATION = 0.7  # of a channel's effect around its credit
OVERLAP_RELATIVE_DEVIATION = 0.6  # the part of that deviation which the channels that start demand share
MAX_OVERLAP = 4.0  # a larger ratio of effect to credit has a cause of its own, such as views, or a wrong unit
MODEL_RELATIVE_DEVIATION = 0.3  # of a channel's effect around the credit of the best model
CONTRADICTION_Z_SCORE = 2.58
DAYS_PER_YEAR = 364
MIN_CREDIT = 1e-9


@dataclass(frozen=True)
class Experiments:
    """Arrays of shape (experiments,), each in its experiment's own unit: conversions or revenue."""

    channels: Ints
    start_days: Floats  # from the start of the data
    end_days: Floats  # exclusive
    effects: Floats
    standard_errors: Floats  # positive
    credits: Floats  # (models, experiments) credit to the channel's touches in those days, times the tested spend share
    spend_ratios: Floats  # the channel's daily spend in those days over that of all the data; 1 if unknown


@dataclass(frozen=True)
class ChannelEffects:
    """The posterior of effect / consensus credit. Arrays of shape (channels,)."""

    is_tested: Bools
    ratios: Floats
    deviations: Floats  # 0 for an untested channel
    overlap: float = 1.0  # the factor, at least 1, by which effects exceed credit in all channels that start demand
    precision_ratios: Floats | float = np.inf  # of the tests to the prior

    @property
    def is_measured(self) -> Bools:
        """Whether the tests outweigh the prior. A noisy test does not, nor one of dates or a unit without credit."""
        return self.is_tested & (self.precision_ratios >= 1)


def find_overlaps(experiments: Experiments) -> Bools:
    """Return (experiments, experiments): whether two different tests of one channel share a day."""
    starts_before_end = experiments.start_days[:, None] < experiments.end_days
    return _find_same_channel_pairs(experiments) & starts_before_end & starts_before_end.T


def find_contradictions(experiments: Experiments, model_weights: Floats, end_day: float) -> Bools:
    """Return (experiments, experiments): whether two tests of one channel imply different ratios to credit."""
    credit = np.maximum(model_weights @ experiments.credits, MIN_CREDIT)
    ratios, variances = experiments.effects / credit, widen_variances(experiments, end_day) / credit**2
    z_scores = np.abs(ratios[:, None] - ratios) / np.sqrt(variances[:, None] + variances)
    return _find_same_channel_pairs(experiments) & (z_scores > CONTRADICTION_Z_SCORE)


def widen_variances(experiments: Experiments, end_day: float) -> Floats:
    """Apply Meridian's terms for age and rate of spend. Overlapping tests share data, so they count as one."""
    age_term = 2 ** (np.maximum(end_day - experiments.end_days, 0) / DAYS_PER_YEAR) - 1
    spend_term = np.maximum(experiments.spend_ratios, 1 / experiments.spend_ratios) - 1
    return experiments.standard_errors**2 * (1 + age_term + spend_term) * (1 + find_overlaps(experiments).sum(1))


def update_model_weights(
    model_weights: Floats, experiments: Experiments, flags: ChannelFlags, end_day: float
) -> Floats:
    """Apply Bayes' rule. No model claims to measure a confounded channel, so its tests do not count."""
    variances = widen_variances(experiments, end_day) + (MODEL_RELATIVE_DEVIATION * experiments.credits.mean(0)) ** 2
    # Tests of one channel share that channel's model error.
    test_weights = ~flags.is_confounded[experiments.channels] / np.bincount(experiments.channels)[experiments.channels]
    log_likelihoods = -((experiments.effects - experiments.credits) ** 2 / variances) @ test_weights / 2
    return softmax(np.log(model_weights) + log_likelihoods)


def estimate_channel_effects(
    experiments: Experiments, model_weights: Floats, flags: ChannelFlags, end_day: float
) -> ChannelEffects:
    """Update the normal prior ratio = 1 + loading * common term + the channel's own term.

    Credit splits a conversion, but each channel that it needed would lose all of it, and any repeat orders too. So
    effects exceed credit by a common factor, which tests of two or more channels extend to the untested ones. Effects
    below credit come from a channel's own confounding, and are not extended.
    """
    channel_count = len(flags.is_marketing)

    def sum_by_channel(values: Floats) -> Floats:
        return np.bincount(experiments.channels, values, channel_count)

    credit, variances = (
        np.maximum(model_weights @ experiments.credits, MIN_CREDIT),
        widen_variances(experiments, end_day),
    )
    is_tested = np.isin(np.arange(channel_count), experiments.channels)
    # The prior scales with the largest credit of any model, so that a test can raise a credit that is nearly 0.
    largest_credit = np.maximum(experiments.credits.max(0), credit)
    scales = np.divide(sum_by_channel(largest_credit), sum_by_channel(credit), np.ones(channel_count), where=is_tested)
    test_precisions = sum_by_channel(credit**2 / variances)
    scores = sum_by_channel(credit * (experiments.effects - credit) / variances)
    loadings = flags.starting_shares * (scores <= (MAX_OVERLAP - 1) * test_precisions)
    own_variances = (PRIOR_RELATIVE_DEVIATION * scales) ** 2 - (OVERLAP_RELATIVE_DEVIATION * loadings) ** 2
    prior_weights = 1 / (1 + test_precisions * own_variances)
    common_variance = 1 / (OVERLAP_RELATIVE_DEVIATION**-2 + (loadings**2 * test_precisions * prior_weights).sum())
    common_term = common_variance * (loadings * scores * prior_weights).sum()
    overlap = 1 + max(common_term, 0) * (is_tested.sum() > 1)
    ratios = 1 + np.where(
        is_tested, prior_weights * (loadings * common_term + own_variances * scores), loadings * (overlap - 1)
    )
    ratio_variances = prior_weights * own_variances + (prior_weights * loadings) ** 2 * common_variance
    # Contradictory tests widen the posterior by the Birge ratio.
    chi_squares = sum_by_channel((experiments.effects - ratios[experiments.channels] * credit) ** 2 / variances)
    degrees_of_freedom = np.bincount(experiments.channels, minlength=channel_count) - 1
    inflation = np.where(degrees_of_freedom > 0, np.maximum(chi_squares / np.maximum(degrees_of_freedom, 1), 1), 1)
    deviations = is_tested * np.sqrt(inflation * ratio_variances)
    precision_ratios = test_precisions * (PRIOR_RELATIVE_DEVIATION * scales) ** 2
    return ChannelEffects(is_tested, np.maximum(ratios, 0), deviations, overlap, precision_ratios)


def _find_same_channel_pairs(experiments: Experiments) -> Bools:
    return (experiments.channels[:, None] == experiments.channels) & ~np.eye(len(experiments.channels), dtype=bool)

"""The predictive strength of the channels for conversion, conditional on the confounders."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from mta_duck.stats.design import Design, Trials
from mta_duck.stats.logistic import Penalty, fit_logistic


@dataclass(frozen=True)
class SignalStrength:
    log_odds_sd: float  # roughly the standard deviation, between journeys, of the log odds that channels explain
    p_value: float  # of the likelihood ratio test against no effect of any channel


def measure_signal(design: Design, trials: Trials) -> SignalStrength:
    full_model = fit_logistic(design, trials, Penalty.create_weak_prior(design), tolerance=0.05)
    strata, merged_rows = design.select_channels(np.arange(0))
    totals = trials.merge_rows(merged_rows)
    null_model = fit_logistic(strata, totals, Penalty.create_weak_prior(strata))
    deviance = max(2 * (totals.compute_log_loss(null_model.fitted) - trials.compute_log_loss(full_model.fitted)), 0)
    # Under the null hypothesis, the expected deviance is 1 for each channel.
    log_odds_sd = np.sqrt(max(deviance - design.channel_count, 0) / null_model.information[0, 0])
    return SignalStrength(float(log_odds_sd), float(chdtrc(design.channel_count, deviance)))

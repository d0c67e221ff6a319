"""Each cohort's empirical conversion rate, shrunk toward a model's (Dalessandro et al. 2012, section 4.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.design import ChannelSets, Design, RateModel, Trials


def compute_smoothed_ratio(trials: Trials, prior: Floats, strength: float) -> Floats:
    """Return the posterior rate divided by `prior`, with `strength` pseudo-conversions at the prior rate."""
    return (trials.converting_count + strength) / (trials.journeys * prior + strength)


@dataclass(frozen=True)
class SmoothedModel:
    design: Design
    trials: Trials
    prior: RateModel
    strength: float

    @property
    def parameters(self) -> Floats:
        return self.prior.parameters

    def predict_probability(self, sets: ChannelSets) -> Floats:
        return self.prior.predict_probability(sets) * self._ratios[sets.rows]

    def reweight(self, trials: Trials) -> SmoothedModel:
        return SmoothedModel(self.design, trials, self.prior.reweight(trials), self.strength)

    @cached_property
    def _ratios(self) -> Floats:
        """The smoothed ratio of each cohort, then 1 for row -1, so that an unobserved set keeps the prior."""
        return np.append(
            compute_smoothed_ratio(self.trials, self.prior.predict_probability(self.design), self.strength), 1.0
        )

"""The members of the consensus under one variant, and their weighted mean."""

from dataclasses import dataclass

import numpy as np

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.planning.consensus import Consensus, ModelCredit, assign_model_weights, combine_models
from mta_duck.stats.arrays import Floats
from mta_duck.stats.set_support import NEUTRAL_SUPPORT
from mta_duck.warehouse.credits import MethodCredit

POISSON_Z_SCORE = 1.96


@dataclass(frozen=True)
class Mixture:
    """`credits` has every method of the variant, and `weights` has the members."""

    credits: dict[str, MethodCredit]
    weights: dict[str, float]
    has_replicates: bool

    @property
    def model_weights(self) -> Floats:
        """The members' weights, which sum to 1."""
        weights = np.array(list(self.weights.values()))
        return weights / weights.sum()

    @property
    def amounts(self) -> Floats:
        """(2, channels) conversions and revenue."""
        return np.tensordot(self.model_weights, [self.credits[model].amounts for model in self.weights], 1)

    def combine(self, flags: ChannelFlags) -> list[Consensus]:
        """Return the consensus in conversions, and in revenue."""
        estimates = np.stack([self.credits[model].amounts for model in self.weights], 1)
        margins = np.stack([self.credits[model].margins for model in self.weights], 1)
        if not self.has_replicates:  # no interval is shown, but a verdict must still exceed the noise of a count
            margins[0] = POISSON_Z_SCORE * np.sqrt(estimates[0].clip(0))
        return [
            combine_models(ModelCredit(*arrays), self.model_weights, flags)
            for arrays in zip(estimates, margins, strict=True)
        ]


def assign_prior_weights(members: list[str], set_support: float) -> dict[str, float]:
    """On an impression log, `causal` takes the weight of both Hawkes models."""
    if "causal" in members:
        weights = assign_model_weights(NEUTRAL_SUPPORT)
        return {"causal": weights.pop("hawkes") + weights.pop("hawkes_redirected")} | weights
    return assign_model_weights(set_support if "hawkes" in members else None)

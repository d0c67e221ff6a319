"""The noisy-or model: independent causes of conversion, with saturation (Dalessandro et al. 2012, equation 6).

    p(S, w) = (1 - exp(-hazard)) * exp(-saturation * |S|)
    hazard  = leak * exp(w'c) + exp(w'g) * (the sum of the hazards of the channels in S)

A channel's own probability is 1 - exp(-its hazard), and the paper's delta is exp(-saturation). The leak is the hazard
with no ad. Confounders w scale the leak and the channels separately, so lifts may add to the baseline or multiply it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.design import ChannelSets, Design, Trials
from mta_duck.stats.logistic import WEAK_PRECISION
from mta_duck.stats.quadratic import solve_bounded_step

_SATURATION_PRECISION = 1 / 0.25**2
_MIN_LEAK = 1e-12
_MIN_LOG_SCALE = -30.0


@dataclass(frozen=True)
class NoisyOrModel:
    design: Design
    trials: Trials
    parameters: Floats  # the leak, each channel's hazard, c, g, the saturation

    def predict_probability(self, sets: ChannelSets) -> Floats:
        return -np.expm1(-self._compute_hazard(sets)) * np.exp(-self.parameters[-1] * sets.sizes)

    def reweight(self, trials: Trials) -> NoisyOrModel:
        return replace(
            self, parameters=self.parameters + self.compute_step(self.compute_score(trials) - self._fitted_score)
        )

    @cached_property
    def fitted(self) -> Floats:
        return np.clip(self.predict_probability(self.design), _MIN_LEAK / 10, 1 - 1e-12)

    @cached_property
    def loss(self) -> float:
        return self.trials.compute_log_loss(self.fitted) + float(self._ridge @ self.parameters**2) / 2

    def compute_score(self, trials: Trials) -> Floats:
        by_channel, by_other = self._derivatives
        residual = trials.converting_count / self.fitted - trials.non_converting_count / (1 - self.fitted)
        score = np.insert(residual @ by_other, 1, (residual * by_channel) @ self.design.membership)
        return score - self._ridge * self.parameters

    def compute_step(self, score: Floats) -> Floats:
        lower_bounds = np.zeros_like(self.parameters)
        lower_bounds[0], lower_bounds[1 + self.design.channel_count : -1] = _MIN_LEAK, _MIN_LOG_SCALE
        return solve_bounded_step(self._curvature, score, lower_bounds - self.parameters)

    def _compute_hazard(self, sets: ChannelSets) -> Floats:
        leak_scale, channel_scale = self._scales[:, sets.strata]
        channel_hazard = sets.sum_by_set(self.parameters[self.design.channel_terms])
        return self.parameters[0] * leak_scale + channel_scale * channel_hazard

    @cached_property
    def _fitted_score(self) -> Floats:
        return self.compute_score(self.trials)

    @cached_property
    def _scales(self) -> Floats:
        """(2, strata): of the leak and of the channels."""
        logs = self.parameters[1 + self.design.channel_count : -1].reshape(2, -1) @ self.design.indicators.T
        return np.exp(np.minimum(logs, -_MIN_LOG_SCALE))

    @cached_property
    def _ridge(self) -> Floats:
        return np.append(np.full(len(self.parameters) - 1, WEAK_PRECISION), _SATURATION_PRECISION)

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats]:
        """The derivatives of each cohort's probability in a channel's hazard, and in the (cohorts, others) rest."""
        design, hazard = self.design, self._compute_hazard(self.design)
        leak_scale, channel_scale = self._scales[:, design.strata]
        derivative = np.exp(-hazard - self.parameters[-1] * design.sizes)
        leak, indicators = self.parameters[0] * leak_scale, design.indicators[design.strata].T
        others = [
            derivative * leak_scale,
            indicators * derivative * leak,
            indicators * derivative * (hazard - leak),
            -design.sizes * self.fitted,
        ]
        return derivative * channel_scale, np.vstack(others).T

    @cached_property
    def _curvature(self) -> Floats:
        """The Gauss-Newton Hessian, which is close to exact because the probability is nearly linear in the hazards."""
        (by_channel, by_other), channels = self._derivatives, self.design.channel_terms
        weights = (
            self.trials.converting_count / self.fitted**2 + self.trials.non_converting_count / (1 - self.fitted) ** 2
        )
        others = np.delete(np.arange(len(self.parameters)), channels)
        curvature = np.diag(self._ridge)
        curvature[channels, channels] += self.design.compute_gram(weights * by_channel**2)[channels, channels]
        curvature[np.ix_(others, others)] += (by_other.T * weights) @ by_other
        curvature[others, channels] = (by_other.T * (weights * by_channel)) @ self.design.membership
        curvature[channels, others] = curvature[others, channels].T
        return curvature


def fit_noisy_or(design: Design, trials: Trials, start: Floats | None = None, tolerance: float = 1e-3) -> NoisyOrModel:
    """Maximise the penalised likelihood. Stop when a step's predicted gain is below `tolerance`."""
    model = NoisyOrModel(design, trials, _initialise_parameters(design, trials))
    if start is not None:
        model = min(model, NoisyOrModel(design, trials, start), key=lambda candidate: candidate.loss)
    for _ in range(100):
        score = model.compute_score(trials)
        step = model.compute_step(score)
        candidates = (replace(model, parameters=model.parameters + step / 2**halvings) for halvings in range(30))
        improved = next((candidate for candidate in candidates if candidate.loss < model.loss), None)
        if improved is None or score @ step < tolerance:
            return improved or model
        model = improved
    return model


def _initialise_parameters(design: Design, trials: Trials) -> Floats:
    """Split each conversion evenly among the leak and its channels."""
    conversions_per_cause = trials.converting_count / (design.sizes + 1)
    hazards = (conversions_per_cause @ design.matrix + trials.rate) / (trials.journeys @ design.matrix + 1)
    return np.concatenate([hazards[: 1 + design.channel_count], np.zeros(2 * design.indicators.shape[1] + 1)])

"""Logistic regression on counts (Astapov 2021, equation 5): one fit, or many at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from mta_duck.stats.arrays import Bools, Floats
from mta_duck.stats.design import ChannelSets, Design, Trials
from mta_duck.stats.quadratic import solve_lasso_step

WEAK_PRECISION = 1 / 2.5**2  # a normal prior that puts 95% of odds ratios between 1/134 and 134
_FLAT_PRECISION = 1e-10


@dataclass(frozen=True)
class Penalty:
    """ridge * b^2 / 2 + lasso * |b| for each coefficient b: (terms,), or a ridge of (fits, terms) for a batch."""

    ridge: Floats
    lasso: Floats | None = None

    @classmethod
    def create_weak_prior(cls, design: Design) -> Penalty:
        """Create the ridge penalty that keeps every coefficient finite under separation."""
        return cls(np.concatenate([[1e-4], np.full(design.term_count - 1, WEAK_PRECISION)]))

    @classmethod
    def create_elastic_net(cls, design: Design, strength: float) -> Penalty:
        """Create equal ridge and lasso penalties on the channels. Shrinking confounders would reintroduce bias."""
        lasso = np.zeros(design.term_count)
        lasso[design.channel_terms] = strength
        return cls(cls.create_weak_prior(design).ridge + lasso, lasso)

    def compute_step(self, information: Floats, score: Floats, coefficients: Floats) -> Floats:
        """Return the penalised Newton step from the likelihood's `information` and `score`."""
        curvature, score = self.compute_curvature(information), score - self.ridge * coefficients
        if self.lasso is not None:
            return solve_lasso_step(curvature, score, coefficients, self.lasso)
        return np.linalg.solve(curvature, score[..., None])[..., 0].astype(float, copy=False)

    def compute_curvature(self, information: Floats) -> Floats:
        curvature, diagonal = information.copy(), np.arange(information.shape[-1])
        # The factor keeps collinear terms solvable where counts are so large that the ridge is below precision.
        curvature[..., diagonal, diagonal] = information[..., diagonal, diagonal] * (1 + 1e-13) + self.ridge
        return curvature


@dataclass(frozen=True)
class LogisticModel:
    design: Design
    trials: Trials
    parameters: Floats  # (terms,), or (fits, terms)
    penalty: Penalty
    information: Floats  # of the likelihood alone: (..., terms, terms)
    last_step: Floats  # large where the fit has not converged

    def predict_probability(self, sets: ChannelSets) -> Floats:
        return expit(sets.sum_by_set(self.parameters[self.design.channel_terms]) + self._offsets[sets.strata])

    def reweight(self, trials: Trials) -> LogisticModel:
        residual_change = (
            trials.converting_count
            - self.trials.converting_count
            - (trials.journeys - self.trials.journeys) * self.fitted
        )
        return replace(self, parameters=self.parameters + self.covariance @ (residual_change @ self.design.matrix))

    def update_information(self) -> LogisticModel:
        """Evaluate the information at `parameters`. The solver returns that of the iterate before its last step."""
        return replace(
            self, information=self.design.compute_gram(self.trials.journeys * self.fitted * (1 - self.fitted))
        )

    @cached_property
    def fitted(self) -> Floats:
        return self.predict_probability(self.design)

    @cached_property
    def covariance(self) -> Floats:
        return np.linalg.inv(self.penalty.compute_curvature(self.information)).astype(float, copy=False)

    @property
    def std_errors(self) -> Floats:
        return np.sqrt(np.abs(np.diag(self.covariance)))

    def compute_marginal_effects(self, trials: Trials) -> Floats:
        """Return the derivative of the probability in each term, averaged over journeys: b p (1 - p)."""
        return self.parameters * np.average(self.fitted * (1 - self.fitted), weights=trials.journeys)

    @cached_property
    def _offsets(self) -> Floats:
        return self.parameters[0] + self.design.indicators @ self.parameters[1 + self.design.channel_count :]


def fit_logistic(
    design: Design,
    trials: Trials,
    penalty: Penalty,
    start: Floats | None = None,
    tolerance: float = 1e-5,
    iterations: int = 100,
) -> LogisticModel:
    """Maximise the penalised likelihood. Stop after a step below `tolerance`, leaving an error near its square."""
    coefficients = np.zeros((*trials.converting_count.shape[:-1], design.term_count))
    if start is None:
        coefficients[..., 0] = logit(trials.rate)
    else:
        coefficients += start
    log_odds = coefficients @ design.matrix.T
    for _ in range(iterations):
        probabilities = expit(log_odds)
        expected = trials.journeys * probabilities
        information = design.compute_gram(expected * (1 - probabilities))
        step = penalty.compute_step(information, (trials.converting_count - expected) @ design.matrix, coefficients)
        change = step @ design.matrix.T
        # Curvature grows by at most e^max_change along a step, so this step length needs no line search.
        max_change = np.maximum(np.abs(change).max(axis=-1, keepdims=True), 1)
        step_length = np.where(max_change > 1, np.log1p(max_change) / max_change, 1)
        coefficients += step_length * step
        log_odds += step_length * change
        if np.abs(step).max() < tolerance:
            break
    return LogisticModel(design, trials, coefficients, penalty, information, step)


def fit_unpenalised(design: Design, trials: Trials, start: Floats | None = None) -> tuple[LogisticModel, Bools]:
    """Return the maximum likelihood fit and its unidentified terms, which get the weak prior."""
    weak = Penalty.create_weak_prior(design)
    model = fit_logistic(design, trials, weak, start, tolerance=0.1)
    flat = Penalty(np.full(design.term_count, _FLAT_PRECISION))
    unpenalised = fit_logistic(design, trials, flat, model.parameters, iterations=8)
    # A term that separates the outcomes moves by about 1 at every step; collinear terms have no error bound.
    is_unidentified = (np.abs(unpenalised.last_step) > 1e-3) | (unpenalised.std_errors > 100)
    if not is_unidentified.any():
        return unpenalised, is_unidentified
    penalty = Penalty(np.where(is_unidentified, weak.ridge, flat.ridge))
    return fit_logistic(design, trials, penalty, model.parameters), is_unidentified

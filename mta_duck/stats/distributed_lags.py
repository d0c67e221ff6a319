"""A distributed-lag model of the rate at which a user's day has an order.

    rate = exp(w'c) + the sum over recent ads of exp(z'g) * kernel[channel, days since the ad]

w is the user's state and z is the ad's. A kernel has a free value on the ad's own day, and is a sum of non-negative
steps after it, so it only decays. Steps that chance could explain are removed, since their noise could only add lift.

The rate is a sum over cells, so the Poisson likelihood needs only the converting days and each cell's number of days.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Bools, Floats, Ints
from mta_duck.stats.logistic import WEAK_PRECISION
from mta_duck.stats.quadratic import solve_bounded_step

_MIN_STEP_Z_SCORE = 2.5
_SCALE_PRECISION = 1 / 1.5**2
_MIN_LOG_COEFFICIENT = -30.0


@dataclass(frozen=True)
class LagDesign:
    """The cells are the day cells, then the ad cells. The parameters are c, g, then each channel's steps."""

    day_terms: Floats  # (day cells, terms) w, with the constant first
    ad_terms: Floats  # (ad cells, terms) z
    channels: Ints  # (ad cells,)
    lags: Ints  # (ad cells,)
    days: Floats  # (cells,)
    incidence: sparse.csr_array  # (converting days, cells): a day's own cell, and those of its recent ads

    @property
    def kernel_shape(self) -> tuple[int, int]:
        return int(self.channels.max()) + 1, int(self.lags.max()) + 1

    @property
    def log_coefficient_count(self) -> int:
        return self.day_terms.shape[1] + self.ad_terms.shape[1]

    @cached_property
    def steps(self) -> sparse.csr_array:
        """(ad cells, steps). A channel's step 0 covers lag 0, and its step d covers lags 1 to d."""
        channel_count, lag_count = self.kernel_shape
        lags = self.lags[:, None]
        cells, ends = np.nonzero((lags <= np.arange(lag_count)) & ((lags > 0) | (np.arange(lag_count) == 0)))
        indexes = cells, self.channels[cells] * lag_count + ends
        return sparse.csr_array((np.ones(len(cells)), indexes), (len(lags), channel_count * lag_count))

    @cached_property
    def is_delayed_step(self) -> Bools:
        """(parameters,)"""
        is_delayed = np.arange(self.steps.shape[1]) % self.kernel_shape[1] > 0
        return np.append(np.zeros(self.log_coefficient_count, bool), is_delayed)

    @cached_property
    def ridge(self) -> Floats:
        counts = 1, self.day_terms.shape[1] - 1, self.ad_terms.shape[1], self.steps.shape[1]
        return np.repeat([1e-4, WEAK_PRECISION, _SCALE_PRECISION, WEAK_PRECISION], counts)

    @cached_property
    def lower_bounds(self) -> Floats:
        return np.repeat([_MIN_LOG_COEFFICIENT, 0], [self.log_coefficient_count, self.steps.shape[1]])


@dataclass(frozen=True)
class LagModel:
    design: LagDesign
    parameters: Floats

    @cached_property
    def cell_rates(self) -> Floats:
        design = self.design
        baselines = np.exp(design.day_terms @ self.parameters[: design.day_terms.shape[1]])
        return np.append(baselines, self._scales * (design.steps @ self.parameters[design.log_coefficient_count :]))

    @cached_property
    def fitted(self) -> Floats:
        """(converting days,)"""
        return np.maximum(self.design.incidence @ self.cell_rates, 1e-100)

    @property
    def durations(self) -> Ints:
        """(channels,) the last lag with an effect, or -1 if there is none."""
        steps = self.parameters[self.design.log_coefficient_count :].reshape(self.design.kernel_shape)
        return np.where(steps > 0, np.arange(steps.shape[1]), -1).max(axis=1)

    @cached_property
    def loss(self) -> float:
        penalty = self.design.ridge @ self.parameters**2 / 2
        return float(self.design.days @ self.cell_rates - np.log(self.fitted).sum() + penalty)

    @cached_property
    def score(self) -> Floats:
        residuals = (1 / self.fitted) @ self.design.incidence - self.design.days
        return residuals @ self._jacobian - self.design.ridge * self.parameters

    @cached_property
    def curvature(self) -> Floats:
        """The Gauss-Newton Hessian. Adding the score limits a log coefficient's step, and vanishes at the optimum."""
        design = self.design
        weighted = sparse.diags_array(1 / self.fitted) @ design.incidence
        information = (self._jacobian.T @ ((weighted.T @ weighted) @ self._jacobian)).toarray()
        return information + np.diag(design.ridge + np.abs(self.score) * (design.lower_bounds < 0))

    def solve_step(self, score: Floats, is_free: Bools) -> Floats:
        """Return the Newton step of the `is_free` parameters, with the other steps of the kernels moved to 0."""
        step = -self.parameters * ~is_free
        step[is_free] = solve_bounded_step(
            self.curvature[np.ix_(is_free, is_free)],
            (score - self.curvature @ step)[is_free],
            (self.design.lower_bounds - self.parameters)[is_free],
        )
        return step

    def select_parameters(self, score: Floats) -> Bools:
        """Remove delayed steps by backward elimination, in the quadratic approximation with this `score`."""
        is_delayed = self.design.is_delayed_step
        optimum = self.parameters + self.solve_step(score, np.ones(len(score), bool))
        is_free = ~is_delayed | (optimum > 1e-12)
        indexes, values = np.flatnonzero(is_free), optimum[is_free]
        covariance = np.linalg.inv(self.curvature[np.ix_(is_free, is_free)])
        while len(candidates := np.flatnonzero((is_free & is_delayed)[indexes])):
            z_scores = values[candidates] / np.sqrt(np.abs(covariance[candidates, candidates]))
            if z_scores.min() >= _MIN_STEP_Z_SCORE:
                break
            weakest = candidates[np.argmin(z_scores)]
            response = covariance[weakest] / covariance[weakest, weakest]
            values, covariance = (
                values - response * values[weakest],
                covariance - np.outer(response, covariance[weakest]),
            )
            is_free[indexes[weakest]] = False
        return is_free

    def reweight(self, weights: Floats) -> LagModel:
        """Return the model for (converting days,) `weights`, by one Newton step that selects the durations again."""
        score = self.score + ((weights - 1) / self.fitted) @ self.design.incidence @ self._jacobian
        return replace(self, parameters=self.parameters + self.solve_step(score, self.select_parameters(score)))

    @cached_property
    def _scales(self) -> Floats:
        design = self.design
        return np.exp(design.ad_terms @ self.parameters[design.day_terms.shape[1] : design.log_coefficient_count])

    @cached_property
    def _jacobian(self) -> sparse.csr_array:
        """(cells, parameters): the derivatives of `cell_rates`."""
        design = self.design
        baselines, effects = np.split(self.cell_rates[:, None], [len(design.day_terms)])
        blocks = [
            [sparse.csr_array(baselines * design.day_terms), None, None],
            [None, sparse.csr_array(effects * design.ad_terms), sparse.diags_array(self._scales) @ design.steps],
        ]
        return sparse.block_array(blocks, format="csr")


def fit_distributed_lags(design: LagDesign) -> tuple[LagModel, LagModel]:
    """Return the model with the selected steps, and the model with all steps, from which replicates start."""
    start = np.zeros(len(design.ridge))
    rate = design.incidence.shape[0] / design.days[: len(design.day_terms)].sum()
    start[0] = np.log(rate)
    start[design.log_coefficient_count :: design.kernel_shape[1]] = rate
    full_model = _maximise_likelihood(LagModel(design, start), np.ones(len(start), bool))
    is_free = full_model.select_parameters(full_model.score)
    return _maximise_likelihood(LagModel(design, full_model.parameters * is_free), is_free), full_model


def _maximise_likelihood(model: LagModel, is_free: Bools) -> LagModel:
    for _ in range(200):
        step = model.solve_step(model.score, is_free)
        candidates = (replace(model, parameters=model.parameters + step / 2**halvings) for halvings in range(30))
        with np.errstate(over="ignore", invalid="ignore"):
            improved = next((candidate for candidate in candidates if candidate.loss < model.loss), None)
        if improved is None or model.score @ step < 1e-4:
            return improved or model
        model = improved
    return model

"""Chained equations on touches: a multinomial logit of the channel on its neighbours, path length and outcome.

Covariates enter as fixed offsets. The variables of a cycle are the unknown touches at even indexes and those at odd
indexes, since no touch of either set is the neighbour of another.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.imputation.categorical import CategoryWeights, draw_categories
from mta_duck.stats.imputation.chained_equations import ChainResults, run_chains
from mta_duck.stats.imputation.covariate_likelihood import CovariateLikelihood
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups, sample_paths

_LENGTH_BANDS = (2, 3, 5, 9)  # where each band after the first begins
_JOURNEY_TYPE_COUNT = 2 * (len(_LENGTH_BANDS) + 1)  # length bands times outcomes
_MAX_COMPLETE_TOUCHES, _MAX_INCOMPLETE_TOUCHES = 1_000_000, 300_000  # sample size limits of the regressions
_PRIOR_TOUCHES = 1.0  # pseudo-count for each predictor value, against separation
_FIRST_SWEEPS, _SWEEPS = 20, 5


@dataclass(frozen=True)
class _TouchContexts:
    """Touches as indexes into a chain's values, whose last entry is a sentinel for a journey's start or end."""

    indexes: Ints
    previous_indexes: Ints
    next_indexes: Ints
    journey_types: Ints
    weights: Floats


@dataclass(frozen=True)
class _ImputationProblem:
    groups: JourneyGroups
    fixed_counts: Floats  # (previous, next, journey type, state) known touches whose neighbours are known
    adjacent: _TouchContexts  # known touches next to an unknown one
    parity_classes: list[tuple[_TouchContexts, Ints]]  # unknown touches that each cycle redraws, and their pattern ids
    isolated: tuple[_TouchContexts, Ints]  # unknown touches that no other draw depends on; drawn once
    ratios: CategoryWeights  # (patterns, states)


def impute_touches(
    groups: JourneyGroups,
    likelihood: CovariateLikelihood,
    imputation_count: int,
    cycle_count: int,
    rng: np.random.Generator,
) -> ChainResults:
    """Draw states for `groups.unknown_indexes`. The chains monitor each state's share of the redrawn touches."""
    return run_chains(
        partial(_TouchChain, _prepare_problem(groups, likelihood, rng)), imputation_count, cycle_count, rng
    )


def _prepare_problem(
    groups: JourneyGroups, likelihood: CovariateLikelihood, rng: np.random.Generator
) -> _ImputationProblem:
    journeys = groups.journeys
    sample, _ = sample_paths(journeys, _MAX_COMPLETE_TOUCHES, rng)
    is_fixed = np.minimum(sample.touches.values, np.minimum(sample.previous_states, sample.next_states)) != UNKNOWN
    fixed_counts = _count_touches(
        _build_contexts(sample, np.flatnonzero(is_fixed)), _append_sentinel(sample), journeys.state_count
    )

    # Subsampling groups with inverse probability weights preserves every expected count.
    probability = min(1.0, _MAX_INCOMPLETE_TOUCHES / len(groups.touches.values))
    is_sampled = np.repeat(rng.random(len(groups)) < probability, groups.touches.lengths)
    has_unknown_neighbour = np.minimum(groups.previous_states, groups.next_states) == UNKNOWN
    adjacent = _build_contexts(
        groups, np.flatnonzero(is_sampled & has_unknown_neighbour & (groups.touches.values != UNKNOWN))
    )
    adjacent.weights[:] /= probability

    levels = journeys.covariate_levels[groups.touch_indexes[groups.unknown_indexes]]
    pattern_ids, representatives = likelihood.factorize_patterns(levels)
    subsets = np.where((is_sampled | has_unknown_neighbour)[groups.unknown_indexes], groups.unknown_indexes % 2, 2)
    even, odd, isolated = (
        (_build_contexts(groups, groups.unknown_indexes[subsets == subset]), pattern_ids[subsets == subset])
        for subset in range(3)
    )
    return _ImputationProblem(
        groups,
        fixed_counts,
        adjacent,
        [even, odd],
        isolated,
        likelihood.compute_ratios(levels[representatives], journeys.state_count),
    )


def _build_contexts(groups: JourneyGroups, indexes: Ints) -> _TouchContexts:
    rows, state_count = groups.touches.rows[indexes], groups.journeys.state_count
    return _TouchContexts(
        indexes=indexes,
        previous_indexes=np.where(groups.previous_states[indexes] == state_count, -1, indexes - 1),
        next_indexes=np.where(groups.next_states[indexes] >= state_count, -1, indexes + 1),
        journey_types=2 * np.digitize(groups.touches.lengths[rows], _LENGTH_BANDS) + groups.outcomes[rows],
        weights=groups.sizes[rows],
    )


def _append_sentinel(groups: JourneyGroups) -> Ints:
    return np.append(groups.touches.values, np.int8(groups.journeys.state_count))


def _encode_contexts(touches: _TouchContexts, values: Ints, state_count: int) -> Ints:
    """Encode each touch's combination of predictors as one integer."""
    neighbour_codes = values[touches.previous_indexes] * np.int16(state_count + 1) + values[touches.next_indexes]
    return neighbour_codes * np.int16(_JOURNEY_TYPE_COUNT) + touches.journey_types


def _count_touches(touches: _TouchContexts, values: Ints, state_count: int) -> Floats:
    shape = (state_count + 1, state_count + 1, _JOURNEY_TYPE_COUNT, state_count)
    cells = _encode_contexts(touches, values, state_count) * state_count + values[touches.indexes]
    return np.bincount(cells, touches.weights, np.prod(shape)).reshape(shape).astype(float)


class _TouchChain:
    variable_count = 2

    def __init__(self, problem: _ImputationProblem, rng: np.random.Generator) -> None:
        self.problem, self.rng, self.state_count = problem, rng, problem.groups.journeys.state_count
        self.values = _append_sentinel(problem.groups)
        self.odds: list[Floats] = []
        self.is_imputable = problem.groups.journeys.is_imputable
        state_totals = (problem.fixed_counts.sum(axis=(0, 1, 2)) + 1) * self.is_imputable
        for touches, pattern_ids in problem.parity_classes:
            self.values[touches.indexes] = draw_categories(
                [(problem.ratios * state_totals / state_totals.sum(), pattern_ids)], rng
            )

    def impute_variable(self, variable: int) -> None:
        if variable == 0:  # both parity classes share one regression
            counts = self.problem.fixed_counts + _count_touches(self.problem.adjacent, self.values, self.state_count)
            self.odds = _fit_multinomial(self.rng.standard_gamma(counts), self.odds)
            previous_odds, next_odds, type_odds = (odds.astype(np.float32) for odds in self.odds)
            self.probabilities = (
                previous_odds[:, None, None] * next_odds[:, None] * (type_odds * self.is_imputable)
            ).reshape(-1, self.state_count)
        self._draw_touches(*self.problem.parity_classes[variable])

    def compute_means(self) -> Floats:
        totals = sum(
            np.bincount(self.values[touches.indexes], touches.weights, self.state_count)
            for touches, _ in self.problem.parity_classes
        )
        return np.divide(totals, max(np.sum(totals), 1e-300))

    def finalise_values(self) -> Ints:
        self._draw_touches(*self.problem.isolated)
        return self.values[self.problem.groups.unknown_indexes]

    def _draw_touches(self, touches: _TouchContexts, pattern_ids: Ints) -> None:
        factors: list[tuple[CategoryWeights, Ints]] = [
            (self.probabilities, _encode_contexts(touches, self.values, self.state_count))
        ]
        if len(self.problem.ratios) > 1:
            factors.append((self.problem.ratios, pattern_ids))
        self.values[touches.indexes] = draw_categories(factors, self.rng)


def _fit_multinomial(counts: Floats, start: list[Floats]) -> list[Floats]:
    """Fit the (values, states) odds factors of the three predictors by iterative proportional fitting."""
    contexts, state_totals = counts.sum(axis=3), counts.sum(axis=(0, 1, 2)) + 1e-3
    prior = _PRIOR_TOUCHES * state_totals / state_totals.sum()
    observed = [counts.sum(axis=axes) + prior for axes in ((1, 2), (0, 2), (0, 1))]
    odds = list(start) or [np.ones_like(margin) for margin in observed]
    for predictor in [0, 1, 2] * (_SWEEPS if start else _FIRST_SWEEPS):
        pairs = odds[0][:, None] * odds[1]
        scales = contexts / (pairs @ odds[2].T)
        if predictor == 2:
            fitted = odds[2] * (scales.reshape(-1, _JOURNEY_TYPE_COUNT).T @ pairs.reshape(-1, len(state_totals)))
        else:
            fitted = (pairs * (scales @ odds[2])).sum(axis=1 - predictor)
        # The pseudo-counts are fitted by this predictor alone, which shrinks its factors toward equality.
        fitted += _PRIOR_TOUCHES * prior * odds[predictor] / (odds[predictor] @ prior)[:, None]
        updated = odds[predictor] * observed[predictor] / fitted
        odds[predictor] = (updated / updated.max(axis=1, keepdims=True)).clip(1e-9)
    return odds

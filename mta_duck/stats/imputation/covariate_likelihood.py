"""The likelihood of a touch's covariates given its channel, in addition to its neighbouring touches.

Each covariate gives a likelihood ratio for each state, raised to a strength between 0 and 1. The strengths maximise the
likelihood of held-out known touches, so repeated, duplicate or uninformative covariates are not overcounted.
"""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.imputation.categorical import CategoryWeights
from mta_duck.stats.imputation.journeys import UNKNOWN, Journeys, draw_holdout_fractions, sample_paths
from mta_duck.stats.imputation.outages import Outages

_SAMPLE_TOUCHES = 60_000
_PRIOR_TOUCHES = (1.0, 10.0, 100.0, 1000.0)
_STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MIN_GAIN = 0.002  # in log likelihood per touch, for a covariate at full strength
_MIN_RATIO = 1e-8


@dataclass(frozen=True)
class CovariateLikelihood:
    strengths: Floats  # (covariates,)
    ratios: dict[int, Floats]  # (levels, states) for each covariate with non-zero strength

    def factorize_patterns(self, levels: Ints) -> tuple[Ints, Ints]:
        """Return a pattern id for each row of (touches, covariates) `levels`, and one row index for each id."""
        pattern_ids, representatives = np.zeros(len(levels), np.int64), np.zeros(1, np.int64)
        for covariate, ratios in self.ratios.items():
            distinct, pattern_ids = np.unique(pattern_ids * len(ratios) + levels[:, covariate], return_inverse=True)
            representatives = np.empty(len(distinct), np.int64)
            representatives[pattern_ids] = np.arange(len(levels))
        return pattern_ids, representatives

    def compute_ratios(self, levels: Ints, state_count: int) -> CategoryWeights:
        """Return (touches, states) likelihood ratios, each row up to a constant factor."""
        weights = np.ones((len(levels), state_count), np.float32)
        for covariate, ratios in self.ratios.items():
            weights *= ratios[levels[:, covariate]]
            weights /= weights.max(axis=1, keepdims=True)
            np.maximum(weights, _MIN_RATIO, out=weights)
        return weights


def fit_covariate_likelihood(
    journeys: Journeys, tables: list[Floats], rng: np.random.Generator, outages: Outages | None = None
) -> CovariateLikelihood:
    """Fit to the `tables` of `count_touches_by_level`. Touches hidden by `outages` are added back to avoid bias."""
    if not tables:
        return CovariateLikelihood(np.zeros(0), {})
    known_counts = [table[:, 1:].copy() for table in tables]
    groups, dispersions = sample_paths(journeys, _SAMPLE_TOUCHES, rng)
    held_out = (draw_holdout_fractions(groups.sizes / dispersions, 0.25, rng) * groups.sizes)[groups.touches.rows]
    is_test = (held_out > 0) & (groups.touches.values != UNKNOWN)
    if outages is not None:
        is_test &= outages.regimes[groups.touch_indexes] == 0
        for covariate, level, missing_counts in zip(
            outages.covariates, outages.levels, outages.missing_counts, strict=True
        ):
            known_counts[covariate][level] += missing_counts
    if not is_test.any():
        return CovariateLikelihood(np.zeros(len(tables)), {})

    states, weights = groups.touches.values[is_test], held_out[is_test]
    levels = journeys.covariate_levels[groups.touch_indexes[is_test]].T
    # Leave out only the counts of a sampled touch's own path, not its sampling weight.
    leave_out_weights = (
        weights * (journeys.counts[groups.sources, groups.outcomes] / groups.sizes)[groups.touches.rows[is_test]]
    )

    def compute_log_likelihood(log_odds: Floats) -> float:
        log_odds = log_odds - log_odds[np.arange(len(states)), states][:, None]
        return -np.average(np.log(np.exp(log_odds.clip(max=60)).sum(axis=1)), weights=weights)

    def count_by_state(rows: Ints, size: int, counts: Floats) -> Floats:
        cells = rows * np.int64(journeys.state_count) + states
        return np.bincount(cells, counts, size * journeys.state_count).reshape(size, -1).astype(float, copy=False)

    base_log_odds = np.log(_compute_state_shares(known_counts[0]))
    priors, terms = [], []
    for table, column in zip(known_counts, levels, strict=True):
        training = (table - count_by_state(column, len(table), leave_out_weights)).clip(0)
        candidates = [
            np.log(_compute_likelihood_ratios(training, prior)).astype(np.float32)[column] for prior in _PRIOR_TOUCHES
        ]
        best = int(np.argmax([compute_log_likelihood(base_log_odds + candidate) for candidate in candidates]))
        priors.append(_PRIOR_TOUCHES[best])
        terms.append(candidates[best])
    for neighbours in groups.previous_states[is_test] + 1, groups.next_states[is_test] + 1:
        pairs = count_by_state(neighbours, journeys.state_count + 3, weights)
        base_log_odds = base_log_odds + np.log(_compute_likelihood_ratios(pairs, 10 * weights.mean()))[neighbours]

    strengths, log_odds = np.zeros(len(tables)), base_log_odds.astype(np.float32)
    for covariate in 2 * list(range(len(tables))):
        log_odds -= float(strengths[covariate]) * terms[covariate]
        scores = [
            compute_log_likelihood(log_odds + candidate * terms[covariate]) - _MIN_GAIN * candidate
            for candidate in _STRENGTHS
        ]
        strengths[covariate] = _STRENGTHS[np.argmax(scores)]
        log_odds += float(strengths[covariate]) * terms[covariate]
    used_covariates = np.flatnonzero(strengths).tolist()
    return CovariateLikelihood(
        strengths,
        {
            covariate: _temper_ratios(known_counts[covariate], priors[covariate], strengths[covariate])
            for covariate in used_covariates
        },
    )


def _compute_state_shares(table: Floats) -> Floats:
    totals = table.sum(axis=0) + 0.5
    return totals / totals.sum()


def _compute_likelihood_ratios(table: Floats, prior: float) -> Floats:
    """Return P(state | level) / P(state), with `prior` pseudo-counts of the marginal added to every level."""
    return (table / _compute_state_shares(table) + prior) / (table.sum(axis=1, keepdims=True) + prior)


def _temper_ratios(table: Floats, prior: float, strength: float) -> Floats:
    """Raise the ratios to `strength`, and normalise each state's to a mean of 1 over the touches."""
    ratios = _compute_likelihood_ratios(table, prior) ** strength
    return (ratios / np.average(ratios, axis=0, weights=table.sum(axis=1) + 1e-12)).astype(np.float32)

"""Bagged logistic regression on counts (Astapov 2021, Algorithm 1).

The mean over bags is computed as a linear part plus a remainder. To first order, a bag's coefficients have the
omitted-variable bias of its excluded channels, which costs one small solve. The remainder is the fitted coefficients
minus that. With every bag fitted, the sum equals Algorithm 1; with fewer, the linear part is a control variate.

In Algorithm 1 the journeys of an excluded channel join the unexposed, which inflates the reference rate and hides real
effects. Where there are unexposed users, a bag therefore has a pooled term: the journey's number of excluded channels.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.design import Design, Trials
from mta_duck.stats.logistic import WEAK_PRECISION, LogisticModel, Penalty, fit_logistic
from mta_duck.stats.sampling import draw_trials

_MAX_BATCHED_SIZE = 1e6  # cohorts times terms squared, up to which bags are fitted in batches
_BATCH_ELEMENTS = 1 << 16  # cohorts times bags
_MIN_FITTED_BAGS, _MIN_FITTED_SHARE = 32, 0.032


@dataclass(frozen=True)
class Bags:
    design: Design
    terms: Ints  # (bags, terms per bag), ascending: the intercept, a sample of the channels, and every confounder
    journey_share: float
    pooled_terms: Floats  # (bags, terms): 1 for each excluded channel, or all 0 for Algorithm 1

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def batch_size(self) -> int:
        cohort_count = len(self.design)
        return (
            max(1, _BATCH_ELEMENTS // cohort_count)
            if cohort_count * self.design.term_count**2 <= _MAX_BATCHED_SIZE
            else 1
        )

    def get_fitted_count(self, cost_per_bag: float) -> int:
        """Return how many bags to fit in full, given a mean budget of `cost_per_bag` array elements."""
        design, terms_per_bag = self.design, self.terms.shape[1]
        if self.batch_size > 1:
            cost = len(design) * (40 + design.term_count**2 / 15)
        else:
            merged_count = min(len(design), 2 ** min(terms_per_bag + 2 * int(self.pooled_terms.any()), 40))
            cost = 3e5 + len(design.sets.values) + 3 * len(design) + merged_count * (60 + 4 * min(terms_per_bag, 30))
        return min(len(self), max(_MIN_FITTED_BAGS, round(len(self) * max(_MIN_FITTED_SHARE, cost_per_bag / cost))))

    def take(self, rows: Ints | slice) -> Bags:
        return replace(self, terms=self.terms[rows], pooled_terms=self.pooled_terms[rows])

    @property
    def ridge(self) -> Floats:
        """(bags, terms per bag + 1): the weak prior of each bag's terms, then of its pooled term."""
        ridge = Penalty.create_weak_prior(self.design).ridge[self.terms]
        return np.column_stack([ridge, np.full(len(self), WEAK_PRECISION)])

    def compute_curvatures(self, information: Floats) -> Floats:
        """Return each bag's penalised Hessian, from the (terms, terms) `information` of a bag with every term."""
        pooled_rows = self.pooled_terms @ information
        projected = np.empty((len(self), self.terms.shape[1] + 1, self.terms.shape[1] + 1))
        projected[:, :-1, :-1] = information[self.terms[:, :, None], self.terms[:, None, :]]
        projected[:, -1, :-1] = projected[:, :-1, -1] = np.take_along_axis(pooled_rows, self.terms, axis=1)
        projected[:, -1, -1] = (pooled_rows * self.pooled_terms).sum(axis=1)
        return Penalty(self.ridge).compute_curvature(projected)

    def average_coefficients(self, coefficients: Floats) -> Floats:
        """Average each term over the bags that contain it. `coefficients` covers the leading bags only."""
        terms, term_count = self.terms[: len(coefficients)].ravel(), self.design.term_count
        bag_counts = np.maximum(np.bincount(terms, minlength=term_count), 1)
        return np.bincount(terms, coefficients[:, : self.terms.shape[1]].ravel(), term_count) / bag_counts


@dataclass(frozen=True)
class LinearPart:
    by_bag: Floats  # (bags, terms per bag + 1): the pooled term is last
    response: Floats  # (terms, terms): the Jacobian of the bagged coefficients in the full model's
    coefficients: Floats  # (terms,)
    information: Floats  # (terms, terms), of a bag with every term


@dataclass(frozen=True, kw_only=True)
class _SubspacePenalty(Penalty):
    """A ridge on each bag's own coefficients, which `basis` maps to those of the design."""

    basis: Floats  # (bags, terms, terms per bag + 1), with disjoint 0/1 columns

    def project(self, by_term: Floats) -> Floats:
        return np.vecmat(by_term, self.basis).astype(float, copy=False)

    def get_bag_coefficients(self, coefficients: Floats) -> Floats:
        return self.project(coefficients) / np.maximum(self.basis.sum(axis=1), 1)

    def compute_step(self, information: Floats, score: Floats, coefficients: Floats) -> Floats:
        step = super().compute_step(
            self.basis.mT @ information @ self.basis, self.project(score), self.get_bag_coefficients(coefficients)
        )
        return np.matvec(self.basis, step).astype(float, copy=False)


def draw_bags(
    design: Design,
    bag_count: int,
    journey_share: float,
    channel_share: float,
    rng: np.random.Generator,
    has_unexposed: bool = False,
) -> Bags:
    channels_per_bag = max(1, int(design.channel_count * channel_share + 1e-9))
    channels = np.sort(np.argsort(rng.random((bag_count, design.channel_count)), axis=1)[:, :channels_per_bag], axis=1)
    confounders = np.tile(np.arange(1 + design.channel_count, design.term_count), (bag_count, 1))
    terms = np.hstack([np.zeros((bag_count, 1), np.int64), 1 + channels, confounders])
    pooled_terms = np.full((bag_count, design.term_count), float(has_unexposed))
    np.put_along_axis(pooled_terms, terms, 0, axis=1)
    return Bags(design, terms, journey_share, pooled_terms)


def compute_linear_part(bags: Bags, full_model: LogisticModel) -> LinearPart:
    term_count, terms_per_bag = bags.design.term_count, bags.terms.shape[1]
    information = bags.journey_share * full_model.information
    linear_term = information @ full_model.parameters
    parts, inverses = [], np.zeros(term_count * term_count)
    for rows in np.array_split(np.arange(len(bags)), min(len(bags), len(bags) * terms_per_bag**2 // (1 << 20) + 1)):
        batch = bags.take(rows)
        inverse = np.linalg.inv(batch.compute_curvatures(information))
        parts.append(np.matvec(inverse, np.column_stack([linear_term[batch.terms], batch.pooled_terms @ linear_term])))
        pairs = batch.terms[:, :, None] * term_count + batch.terms[:, None, :]
        inverses += np.bincount(pairs.ravel(), inverse[:, :-1, :-1].ravel(), term_count * term_count)
        pooled_responses = np.zeros_like(batch.pooled_terms)
        np.put_along_axis(pooled_responses, batch.terms, inverse[:, :-1, -1], axis=1)
        inverses += (pooled_responses.T @ batch.pooled_terms).ravel()
    bag_counts = np.maximum(np.bincount(bags.terms.ravel(), minlength=term_count), 1)
    by_bag = np.concatenate(parts)
    response = inverses.reshape(term_count, term_count) / bag_counts[:, None] @ information
    return LinearPart(by_bag, response, bags.average_coefficients(by_bag), information)


def fit_remainder(
    bags: Bags, trials: Trials, linear: LinearPart, fitted_count: int, rng: np.random.Generator
) -> Floats:
    """Return (terms,) mean residuals of the linear part over the first `fitted_count` bags."""
    remainders = []
    for first_bag in range(0, fitted_count, bags.batch_size):
        rows = slice(first_bag, min(first_bag + bags.batch_size, fitted_count))
        batch, starts = bags.take(rows), linear.by_bag[rows]
        coefficients, score_noise = _fit_batch(batch, trials, starts, rng)
        if fitted_count < len(bags):
            # Scale the sampling noise of the fitted subset down to that of a mean over all bags.
            curvatures = batch.compute_curvatures(linear.information)
            coefficient_noise = np.linalg.solve(curvatures, score_noise[..., None])[..., 0]
            coefficients -= (1 - np.sqrt(fitted_count / len(bags))) * coefficient_noise
        remainders.append(coefficients - starts)
    return bags.average_coefficients(np.concatenate(remainders))


def recentre_coefficients(bagged: Floats, full_model: LogisticModel) -> Floats:
    """Refit the intercept and confounders to first order, with the bagged channel coefficients fixed.

    A bag's intercept absorbs the effects of its excluded channels, so the mean intercept overstates the baseline.
    """
    other_terms = np.delete(np.arange(len(bagged)), full_model.design.channel_terms)
    curvature, coefficients = full_model.penalty.compute_curvature(full_model.information)[other_terms], bagged.copy()
    coefficients[other_terms] += np.linalg.solve(
        curvature[:, other_terms], curvature @ (full_model.parameters - bagged)
    )
    return coefficients


def _fit_batch(bags: Bags, trials: Trials, starts: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return each bag's coefficients, and its initial score minus the expected score, in the shape of `starts`."""
    # Sampling commutes with merging the cohorts that are identical to these bags, so merge first.
    design, merged_rows, basis = _merge_cohorts(bags)
    totals, share = trials.merge_rows(merged_rows), bags.journey_share
    sampled = draw_trials(totals, share, len(bags), rng)

    penalty, start = _SubspacePenalty(bags.ridge, basis=basis), np.matvec(basis, starts)
    model = fit_logistic(design, sampled, penalty, start, tolerance=0.02)

    extra_expected = (sampled.journeys - share * totals.journeys) * expit(start @ design.matrix.T)
    score_noise = (sampled.converting_count - share * totals.converting_count - extra_expected) @ design.matrix
    return penalty.get_bag_coefficients(model.parameters), penalty.project(score_noise)


def _merge_cohorts(bags: Bags) -> tuple[Design, Ints, Floats]:
    """Return the design over the terms that `bags` use, the new row of each cohort, and the bags' basis in it."""
    design, has_pooled_term = bags.design, bags.pooled_terms.any()
    is_single_pooled_bag = has_pooled_term and len(bags) == 1
    used_terms = np.arange(design.term_count) if has_pooled_term and len(bags) > 1 else np.unique(bags.terms)
    channels = used_terms[(used_terms > 0) & (used_terms <= design.channel_count)] - 1
    counts = design.sum_by_set(bags.pooled_terms[0, design.channel_terms]) if is_single_pooled_bag else None
    merged, merged_rows = design.select_channels(channels, counts)

    basis = np.zeros((len(bags), merged.term_count, bags.terms.shape[1] + 1))
    basis[:, : len(used_terms), :-1] = used_terms[:, None] == bags.terms[:, None, :]
    basis[:, : len(used_terms), -1] = bags.pooled_terms[:, used_terms]
    basis[:, len(used_terms) :, -1] = 1
    return merged, merged_rows, basis

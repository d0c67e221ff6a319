"""Fit the blocker model by accelerated EM from several starts, selecting the class count by held-out likelihood."""

from dataclasses import dataclass, replace

import numpy as np

from mta_duck.stats.arrays import Floats, Ragged
from mta_duck.stats.grouping import group_equal_rows
from mta_duck.stats.imputation.blocker_model import (
    BlockerModel,
    compute_class_posteriors,
    run_backward_pass,
    run_e_step,
    run_m_step,
)
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups, Journeys, draw_holdout_fractions, sample_paths
from mta_duck.stats.imputation.links import Links, build_links
from mta_duck.stats.imputation.outages import Outages

MAX_CLASSES = 4
_SAMPLE_TOUCHES = 300_000  # above this, model error exceeds sampling error
_MAX_RUN_LENGTH = 16
_MAX_SEGMENTS, _TOUCHES_PER_PARAMETER = 3, 20
_HOLDOUT_SHARE = 0.25
_SINGLE_CHANNEL_STARTS = 4
_BLOCKED_RATE_THRESHOLD = 0.85  # a channel blocked above this rate gets no single-channel start
_SPARSITY_THRESHOLDS = (0.4, 0.2, 0.1)
# A new class must gain _MIN_GAIN held-out log likelihood per unknown touch, after subtracting _Z_SCORE standard errors.
_Z_SCORE, _MIN_GAIN = 2.0, 0.01


@dataclass(frozen=True)
class BlockerFit:
    model: BlockerModel
    bootstrap_models: list[BlockerModel]  # one for each imputation
    gains: list[float]  # held-out log likelihood gain per unknown touch, for each candidate class
    has_converged: bool


@dataclass(frozen=True)
class _WeightedSample:
    groups: JourneyGroups
    links: Links
    dispersions: Floats

    @classmethod
    def from_journeys(cls, journeys: Journeys, outages: Outages, rng: np.random.Generator) -> _WeightedSample:
        groups, dispersions = sample_paths(journeys, _SAMPLE_TOUCHES, rng)
        pattern_ids = np.zeros(len(groups.unknown_indexes), np.int64)
        links = build_links(
            groups, outages.regimes[groups.touch_indexes], len(outages.rates), pattern_ids, _MAX_RUN_LENGTH
        )

        # Groups with the same links, in any order and with any covariates, have the same likelihood.
        counts = links.counts
        entries = counts.data.astype(np.int64) * counts.shape[1] + counts.indices
        hashes = counts @ np.random.default_rng(0).random(counts.shape[1])
        first_indexes, labels = group_equal_rows(Ragged(entries, counts.indptr), hashes)
        sizes, variances = (
            np.bincount(labels, weights).astype(float) for weights in (groups.sizes, groups.sizes * dispersions)
        )
        merged = replace(groups.take(first_indexes), sizes=sizes)
        return cls(
            merged, replace(links, counts=links.counts[first_indexes]), np.maximum(variances / sizes.clip(1e-300), 1)
        )

    @property
    def resolution(self) -> float:
        """The approximate change in log likelihood from moving a parameter by one standard error."""
        total = self.groups.sizes.sum()
        return max(1, (self.dispersions * self.groups.sizes).sum() / max(total, 1), total * 1e-6)


def fit_blockers(journeys: Journeys, outages: Outages, imputation_count: int, rng: np.random.Generator) -> BlockerFit:
    """Fit the model, and refit it to a Bayesian bootstrap of the journeys for each imputation."""
    sample = _WeightedSample.from_journeys(journeys, outages, rng)
    model, gains = _choose_classes(sample, outages, rng)
    model, _, has_converged = _run_squarem(model, sample, sample.groups.sizes, cycle_count=60, tolerance=0.2)
    effective_sizes = sample.groups.sizes / sample.dispersions
    resampled_sizes = (rng.standard_gamma(effective_sizes) * sample.dispersions for _ in range(imputation_count))
    bootstrap_models = [
        _run_squarem(model, sample, sizes, cycle_count=4, tolerance=0.1)[0] for sizes in resampled_sizes
    ]
    return BlockerFit(model, bootstrap_models, gains, has_converged)


def _choose_classes(
    sample: _WeightedSample, outages: Outages, rng: np.random.Generator
) -> tuple[BlockerModel, list[float]]:
    groups, state_count = sample.groups, sample.groups.journeys.state_count
    held_out = groups.sizes * draw_holdout_fractions(groups.sizes / sample.dispersions, _HOLDOUT_SHARE, rng)
    training = groups.sizes - held_out

    def fit_training(start: BlockerModel, cycle_count: int) -> tuple[BlockerModel, float, bool]:
        return _run_squarem(start, sample, training, cycle_count, tolerance=0.5)

    def compute_gain(larger: BlockerModel, smaller: BlockerModel) -> float:
        """Return the lower confidence bound of the held-out log likelihood gain per unknown touch."""
        larger_likelihoods, smaller_likelihoods = (
            compute_class_posteriors(run_backward_pass(fit, sample.links).log_joint)[1] for fit in (larger, smaller)
        )
        total = (held_out * (larger_likelihoods - smaller_likelihoods)).sum()
        error = np.sqrt(
            (
                held_out * sample.dispersions * (larger_likelihoods - smaller_likelihoods - total / held_out.sum()) ** 2
            ).sum()
        )
        return float(total - _Z_SCORE * error) / max(held_out[groups.unknown_groups].sum(), 1)

    ones, width, imputable_mask = np.ones(1), state_count + 2, groups.journeys.is_imputable.astype(float)
    uniform_model = BlockerModel(
        np.ones((1, width, width)), ones, ones, ones / 10, np.zeros((1, state_count)), outages.rates, imputable_mask
    ).project_to_feasible()
    model = fit_training(_split_segments(fit_training(uniform_model, 3)[0], sample, rng), 8)[0]
    gains: list[float] = []
    while len(model.class_shares) < MAX_CLASSES and imputable_mask.sum() > 1 and held_out.any() and training.any():
        candidates = [fit_training(start, 3) for start in _build_initial_models(model, groups)]
        larger = fit_training(max(candidates, key=lambda fit: fit[1])[0], 12)[0]
        # The extra EM cycles also improved the segments, so the smaller model is compared with those segments too.
        smaller = replace(model, transitions=larger.transitions, segment_shares=larger.segment_shares)
        gains.append(min(compute_gain(larger, model), compute_gain(larger, fit_training(smaller, 4)[0])))
        if gains[-1] < _MIN_GAIN:
            break
        model = larger
    return _sparsify_blocking_rates(model, sample), gains


def _sparsify_blocking_rates(model: BlockerModel, sample: _WeightedSample) -> BlockerModel:
    """Set low blocking rates to 0, unless that lowers the likelihood significantly.

    Misspecification of the chains appears as low blocking rates on channels that no user blocks.
    """
    if len(model.class_shares) == 1:
        return model
    sizes = sample.groups.sizes
    model, likelihood, _ = _run_squarem(model, sample, sizes, cycle_count=6, tolerance=0.5)
    for threshold in _SPARSITY_THRESHOLDS:
        is_retained = model.blocking_rates > threshold * model.blocking_rates.max(axis=1, keepdims=True)
        sparse_model, sparse_likelihood, _ = _run_squarem(
            replace(model, blocking_rates=model.blocking_rates * is_retained), sample, sizes, 6, tolerance=0.5
        )
        tied_count = np.count_nonzero(model.blocking_rates) - is_retained.sum()
        if (
            likelihood - sparse_likelihood
            < _MIN_GAIN * sizes[sample.groups.unknown_groups].sum() + tied_count * sample.resolution
        ):
            return sparse_model
    return model


def _split_segments(model: BlockerModel, sample: _WeightedSample, rng: np.random.Generator) -> BlockerModel:
    """Split the chain into as many segments as the sample supports, initialised from short to long journeys."""
    width = model.transitions.shape[-1]
    touches = (sample.groups.sizes / sample.dispersions * sample.groups.touches.lengths).sum()
    segment_count = int(np.clip(touches / (_TOUCHES_PER_PARAMETER * width**2), 1, _MAX_SEGMENTS))
    if segment_count == 1:
        return model
    scale_factors = rng.gamma(10, 0.1, (segment_count, 1, width))
    scale_factors[:, 0, -2:] = np.geomspace(3, 1 / 3, segment_count)[:, None]
    return replace(
        model, transitions=model.transitions * scale_factors, segment_shares=np.ones(segment_count)
    ).project_to_feasible()


def _build_initial_models(model: BlockerModel, groups: JourneyGroups) -> list[BlockerModel]:
    """Return starts with one more class, which blocks one frequent channel or those depleted in incomplete paths."""
    state_count, rows = groups.journeys.state_count, groups.touches.rows
    cells = 2 * (groups.touches.values - UNKNOWN) + groups.journeys.has_unknown_touch[groups.sources][rows]
    counts = np.bincount(cells, groups.sizes[rows], 2 * (state_count + 1)).reshape(-1, 2)
    complete, incomplete = ((counts[1:] + 1) / (counts[1:] + 1).sum(axis=0)).T
    depletion = (1 - incomplete / complete) * model.imputable_mask

    # States are in descending order of volume.
    unblocked_first = np.argsort(
        (model.blocking_rates.max(axis=0) > _BLOCKED_RATE_THRESHOLD) | (model.imputable_mask == 0), kind="stable"
    )
    initial_rates = list(np.eye(state_count)[unblocked_first[:_SINGLE_CHANNEL_STARTS]])
    if len(model.class_shares) == 1:
        share, ordinary_rate = float(np.clip(counts[0, 1] / counts.sum(), 0.02, 0.3)), model.ordinary_rate / 3
        initial_rates[-1] = depletion / max(depletion.max(), 1e-9)
    else:
        share, ordinary_rate = model.class_shares[1:].sum() / (len(model.class_shares) + 1), model.ordinary_rate
    floor_rates = (model.blocking_rates.max(axis=0) / 2).clip(0.02)
    return [
        replace(
            model,
            class_shares=np.append(model.class_shares * (1 - share), share),
            ordinary_rate=ordinary_rate,
            blocking_rates=np.vstack(
                [
                    model.blocking_rates * (1 - 0.9 * rates.clip(0)),
                    np.maximum(0.9 * rates, floor_rates) * model.imputable_mask,
                ]
            ),
        )
        for rates in initial_rates
    ]


def _run_squarem(
    model: BlockerModel, sample: _WeightedSample, sizes: Floats, cycle_count: int, tolerance: float
) -> tuple[BlockerModel, float, bool]:
    """Run EM with SQUAREM (Varadhan and Roland 2008). Return the model, log likelihood and whether it converged."""

    def run_em_step(model: BlockerModel) -> tuple[BlockerModel, float]:
        expected = run_e_step(model, sample.links, sizes)
        return run_m_step(model, expected), float((sizes * expected.log_likelihoods).sum())

    previous_likelihood, max_step_length, resolution = -np.inf, 4.0, sample.resolution
    for _ in range(cycle_count):
        first_iterate, _ = run_em_step(model)
        second_iterate, em_likelihood = run_em_step(first_iterate)
        start, middle, end = (_to_vector(iterate) for iterate in (model, first_iterate, second_iterate))
        first_difference, second_difference = middle - start, end - 2 * middle + start
        step_length = np.clip(
            np.sqrt((first_difference**2).sum() / max((second_difference**2).sum(), 1e-300)), 1, max_step_length
        )
        model, likelihood = run_em_step(
            _from_vector(start + 2 * step_length * first_difference + step_length**2 * second_difference, model)
        )
        if likelihood < em_likelihood - resolution:
            model, likelihood, max_step_length = second_iterate, em_likelihood, max(step_length / 2, 2)
        elif abs(likelihood - previous_likelihood) < tolerance * resolution:
            return model, likelihood, True
        elif step_length == max_step_length:
            max_step_length *= 4
        previous_likelihood = likelihood
    return model, previous_likelihood, False


def _to_vector(model: BlockerModel) -> Floats:
    """Apply the arcsine transform, which stabilises variances and reflects steps beyond 0 or 1."""
    return np.arcsin(np.sqrt(np.concatenate([part.ravel() for part in vars(model).values()])))


def _from_vector(angles: Floats, template: BlockerModel) -> BlockerModel:
    shapes = [part.shape for part in vars(template).values()]
    parts = np.split(np.sin(angles) ** 2, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    return BlockerModel(*(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))).project_to_feasible()

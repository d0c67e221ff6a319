"""The Hawkes likelihood, conditional on each user's first visit, and its EM step.

The EM state is one vector of expected visit counts: by activity term, lifetime term, burst window, class and window,
and class and mark. A rate is a count divided by its exposure.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Bools, Floats, Ints
from mta_duck.stats.hawkes.exposures import Exposures, sum_exposures
from mta_duck.stats.hawkes.model import (
    MIN_RATE,
    STATUS_COUNT,
    HawkesModel,
    count_repeat_visits,
    get_activity_cells,
    get_marks,
)
from mta_duck.stats.hawkes.visits import UNKNOWN_CHANNEL, WINDOW_COUNT, Sample

MAX_WINDOW_EXPOSURE_SHARE = 0.8
MIN_CONTROL_ENTRY_SHARE = 0.03
CONTROL_RATIO_TOLERANCE = 1.15
MIN_EXPOSURE_DAYS = 1e-6


@dataclass(frozen=True)
class Likelihood:
    classes: Ints
    end_day: float
    design: sparse.csr_array  # (repeat visits, terms) such that a visit's rate is its row times the terms' rates
    weights: Floats  # (repeat visits,)
    groups: Ints  # (repeat visits,)
    exposures: Exposures
    entry_mix: Floats  # (marks,)
    is_triggerable: Bools  # (marks,)

    def select_groups(self, is_selected: Bools) -> Self:
        """Return the likelihood of some groups of users, weighted to represent all groups."""
        rows, scales = np.flatnonzero(is_selected[self.groups]), is_selected / is_selected.mean()
        totals = (self.exposures.activity, self.exposures.lifetime, self.exposures.windows)
        return replace(
            self,
            design=self.design[rows],
            weights=self.weights[rows] * scales[self.groups[rows]],
            groups=self.groups[rows],
            exposures=Exposures(*(total * scales[:, None, None] for total in totals)),
        )

    def get_initial_counts(self) -> Floats:
        """Give equal totals to activity, lifetime, burst and triggered visits."""
        activity, lifetime, windows = self._total_exposures
        marks = self.entry_mix + 1 / len(self.entry_mix)
        class_totals = windows[:, -1:]
        blocks = (
            activity[..., None] * marks,
            lifetime[..., None] * marks,
            np.ones(WINDOW_COUNT),
            class_totals * np.ones(WINDOW_COUNT),
            class_totals * marks * self.is_triggerable,
        )
        return np.concatenate([block.ravel() / block.sum() for block in blocks]) * self.weights.sum() / 4

    def build_model(self, counts: Floats) -> HawkesModel:
        activity, lifetime, burst, kernel, mix = self._split_counts(counts)
        activity_days, lifetime_days, window_days = self._total_exposures
        return HawkesModel(
            self.classes,
            self.end_day,
            activity / activity_days[..., None],
            lifetime / lifetime_days[..., None],
            _sum_longer_windows(burst / window_days.sum(0)),
            self.entry_mix,
            _sum_longer_windows(kernel / window_days),
            mix / np.maximum(mix.sum(1, keepdims=True), MIN_RATE),
            np.ones_like(mix),
        )

    def update_counts(self, counts: Floats) -> tuple[Floats, float]:
        """Return the counts after one EM step, and the log likelihood before it."""
        model = self.build_model(counts)
        activity, lifetime, burst, kernel, _ = self._split_counts(counts)
        triggered_rates = model.kernel_rates[:, :, None] * model.mark_mix[:, None, :]
        blocks = (model.activity_rates, model.lifetime_rates, model.burst_rates, triggered_rates)
        rates = self.design @ np.concatenate([block.ravel() for block in blocks]) + MIN_RATE
        activity_scores, lifetime_scores, burst_scores, triggered_scores = _split_like(
            self._transposed_design @ (self.weights / rates), [block.shape for block in blocks]
        )
        window_days = self._total_exposures[2]
        updated = (
            model.activity_rates * activity_scores,
            model.lifetime_rates * lifetime_scores,
            burst / window_days.sum(0) * burst_scores.cumsum(),
            kernel / window_days * (triggered_scores * model.mark_mix[:, None, :]).sum(2).cumsum(1),
            (triggered_rates * triggered_scores).sum(1),
        )
        expected_count = activity.sum() + lifetime.sum() + burst.sum() + kernel.sum()
        return np.concatenate([block.ravel() for block in updated]), float(
            self.weights @ np.log(rates) - expected_count
        )

    @cached_property
    def _transposed_design(self) -> sparse.csc_array:
        return self.design.T

    @cached_property
    def _total_exposures(self) -> list[Floats]:
        totals = (self.exposures.activity, self.exposures.lifetime, self.exposures.windows)
        return [np.maximum(total.sum(0), MIN_EXPOSURE_DAYS) for total in totals]

    def _split_counts(self, counts: Floats) -> list[Floats]:
        activity, lifetime, windows = (total.shape for total in self._total_exposures)
        marks = len(self.entry_mix)
        return _split_like(
            counts, [(*activity, marks), (*lifetime, marks), (WINDOW_COUNT,), windows, (windows[0], marks)]
        )


def build_likelihood(sample: Sample, classes: Ints, groups: Ints, group_count: int) -> Likelihood:
    visits, histories = sample.visits, sample.histories
    exposures = sum_exposures(sample, classes, groups, group_count)
    class_count, cell_count = exposures.lifetime.shape[1], exposures.activity.shape[2]
    marks, mark_count = get_marks(visits, classes), 2 * class_count
    entry_counts = np.bincount(marks[visits.is_first], sample.weights[visits.is_first], mark_count) + 0.5
    entry_mix = entry_counts / entry_counts.sum()

    def build_block(rows: Ints, columns: Ints, values: Floats | Ints, column_count: int) -> sparse.csr_array:
        indexes = (rows.astype(np.int32), columns.astype(np.int32))
        return sparse.csr_array((values.astype(float), indexes), (len(visits), column_count))

    indexes, cells = np.arange(len(visits)), get_activity_cells(visits, sample.end_day) * mark_count + marks
    rows, sources, counts = histories.visit_indexes, classes[histories.channels], histories.touch_counts
    # The lifetime count of a recently launched class is collinear with its effect, so that class has no lifetime term.
    is_established = exposures.windows.sum(0)[:, -1] < MAX_WINDOW_EXPOSURE_SHARE * exposures.lifetime.sum((0, 2))
    lifetime_terms = (sources * STATUS_COUNT + visits.is_customer[rows]) * mark_count + marks[rows]
    active_counts, age_bins = counts * (histories.age_bins < WINDOW_COUNT), histories.age_bins % WINDOW_COUNT
    triggered_terms = (sources * WINDOW_COUNT + age_bins) * mark_count + marks[rows]
    blocks = [
        build_block(indexes, cells, np.ones(len(visits)), cell_count * mark_count),
        build_block(indexes, cells, count_repeat_visits(visits), cell_count * mark_count),
        build_block(rows, lifetime_terms, counts * is_established[sources], class_count * STATUS_COUNT * mark_count),
        build_block(rows, age_bins, active_counts * entry_mix[marks[rows]], WINDOW_COUNT),
        build_block(rows, triggered_terms, active_counts, class_count * WINDOW_COUNT * mark_count),
    ]
    repeats = np.flatnonzero(~visits.is_first)
    design = sparse.hstack(blocks, format="csr")[repeats]
    design.eliminate_zeros()
    is_triggerable = np.ones(mark_count, bool)
    is_triggerable[::2] = ~find_negative_controls(sample, classes)
    return Likelihood(
        classes, sample.end_day, design, sample.weights[repeats], groups[repeats], exposures, entry_mix, is_triggerable
    )


def find_negative_controls(sample: Sample, classes: Ints) -> Bools:
    """Return the classes that recur least relative to their first visits.

    Their visits without an order are assumed never to be triggered, which identifies the burst term.
    """
    visits, class_count = sample.visits, int(classes.max()) + 1
    first_counts, repeat_counts = (
        np.bincount(classes[visits.channels], sample.weights * mask, class_count)
        for mask in (visits.is_first, ~visits.is_first & ~visits.is_customer)
    )
    is_eligible = first_counts > MIN_CONTROL_ENTRY_SHARE * first_counts.sum()
    is_eligible[classes[UNKNOWN_CHANNEL]] = False
    ratios = np.where(is_eligible, repeat_counts / np.maximum(first_counts, 1), np.inf)
    return is_eligible & (ratios <= CONTROL_RATIO_TOLERANCE * ratios.min())


def _sum_longer_windows(rates: Floats) -> Floats:
    """Convert rates by cumulative window to rates by age bin."""
    return rates[..., ::-1].cumsum(-1)[..., ::-1]


def _split_like(vector: Floats, shapes: list[tuple[int, ...]]) -> list[Floats]:
    offsets = np.cumsum([np.prod(shape) for shape in shapes])[:-1]
    return [block.reshape(shape) for block, shape in zip(np.split(vector, offsets), shapes, strict=True)]

"""Root credit: an order goes to the touch that starts its converting visit's chain of parents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve_triangular

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.hawkes.fit import HawkesFit
from mta_duck.stats.hawkes.model import MIN_RATE, HawkesModel, count_repeat_visits, get_activity_cells, get_marks
from mta_duck.stats.hawkes.visits import HISTORY_LENGTH, WINDOW_COUNT, WINDOW_DAYS, Sample, Visits

CHUNK_TOUCH_COUNT = 20_000


@dataclass(frozen=True)
class _Pairs:
    """Consecutive credited touches, and a pair for each of them and each touch of its history."""

    touches: Ints  # indexes of visits
    marks: Ints  # (touches,)
    cells: Ints  # (touches,)
    repeat_counts: Ints  # (touches,)
    children: Ints  # (pairs,) indexes of `touches`
    lifetime_terms: Ints  # (pairs,) flat indexes of (classes, statuses, marks)
    triggered_terms: Ints  # (pairs,) flat indexes of (classes, windows + 1, marks)
    links: Ints  # indexes of the pairs whose parent is active and credited
    link_parents: Ints  # (links,) indexes of `touches`; negative for a parent in the preceding chunk


def compute_touch_weights(model: HawkesModel, visits: Visits) -> Floats:
    """Return each visit's share of its journey's conversions: 0 unless it is credited, with a sum of 1 per journey.

    A touch whose parent is outside the lookback counts as a root.
    """
    return _compute_weights([model], visits)[0]


def sum_replicate_deviations(fit: HawkesFit, sample: Sample) -> Floats:
    """Return each replicate's credit less the estimate, of shape (replicates, channels + 1, 2).

    The last channel is UNKNOWN_CHANNEL, and the last axis is conversions and revenue.
    """
    visits, unshrunk_model = sample.visits, replace(fit.model, signal_shares=np.ones_like(fit.model.mark_mix))
    weights = _compute_weights([unshrunk_model, *(replicate.model for replicate in fit.replicates)], visits)
    for replicate_weights, replicate in zip(weights[1:], fit.replicates, strict=True):
        replicate_weights *= 2 * replicate.is_included
    shape = (sample.channel_count + 1, len(visits))
    by_channel = sparse.csr_array((sample.weights, (visits.channels % shape[0], np.arange(len(visits)))), shape)
    credit = np.stack([by_channel @ (row[:, None] * sample.amounts) for row in weights])
    return credit[1:] - credit[0]


def _compute_weights(models: list[HawkesModel], visits: Visits) -> Floats:
    weights = np.zeros((len(models), len(visits)))
    carried = np.zeros((len(models), HISTORY_LENGTH))  # the mass that a chunk passes to the preceding chunk
    for pairs in _iterate_pairs(models[0], visits):
        for index, model in enumerate(models):
            sources = np.append(np.zeros(HISTORY_LENGTH), visits.is_converting[pairs.touches])
            sources[-HISTORY_LENGTH:] += carried[index]
            carried[index], weights[index, pairs.touches] = np.split(
                _solve_root_weights(model, pairs, sources), [HISTORY_LENGTH]
            )
    return weights


def _iterate_pairs(model: HawkesModel, visits: Visits) -> Iterator[_Pairs]:
    """Yield chunks of CHUNK_TOUCH_COUNT touches, from the last to the first."""
    _, status_count, mark_count = model.lifetime_rates.shape
    marks, cells = get_marks(visits, model.classes), get_activity_cells(visits, model.end_day)
    repeat_counts = count_repeat_visits(visits)
    credited = np.flatnonzero(visits.is_credited)
    for start in reversed(range(0, len(credited), CHUNK_TOUCH_COUNT)):
        touches = credited[start : start + CHUNK_TOUCH_COUNT]
        lengths = np.minimum(visits.ranks[touches], HISTORY_LENGTH)
        children = np.repeat(np.arange(len(touches)), lengths)
        lags = np.cumsum(lengths)[children] - np.arange(len(children))
        child_visits = touches[children]
        parent_visits = child_visits - lags
        age_bins = np.searchsorted(WINDOW_DAYS, visits.days[child_visits] - visits.days[parent_visits])
        age_bins[visits.order_indexes[parent_visits] != visits.order_indexes[child_visits]] = WINDOW_COUNT
        sources, child_marks = marks[parent_visits] // 2, marks[child_visits]
        links = np.flatnonzero((age_bins < WINDOW_COUNT) & visits.is_credited[parent_visits])
        yield _Pairs(
            touches,
            marks[touches],
            cells[touches],
            repeat_counts[touches],
            children,
            (sources * status_count + visits.is_customer[child_visits]) * mark_count + child_marks,
            (sources * (WINDOW_COUNT + 1) + age_bins) * mark_count + child_marks,
            links,
            (children - lags)[links],
        )


def _solve_root_weights(model: HawkesModel, pairs: _Pairs, sources: Floats) -> Floats:
    """With P[j, i] = P(i triggered j), the mass that reaches each touch solves (I - P') mass = sources.

    `sources` and the result start with the HISTORY_LENGTH credited touches that precede the chunk.
    """
    touch_count = len(pairs.touches)
    padding = ((0, 0), (0, 1), (0, 0))
    triggered = np.pad(model.kernel_rates[:, :, None] * model.mark_mix[:, None, :], padding)
    active = triggered + np.pad(np.outer(model.burst_rates, model.entry_mix)[None], padding)
    pair_rates = active.ravel()[pairs.triggered_terms] + model.lifetime_rates.ravel()[pairs.lifetime_terms]
    constants, slopes = model.activity_rates[:, pairs.cells, pairs.marks]
    rates = constants + slopes * pairs.repeat_counts + np.bincount(pairs.children, pair_rates, touch_count) + MIN_RATE
    children = pairs.children[pairs.links]
    probabilities = (triggered * model.signal_shares[:, None, :]).ravel()[pairs.triggered_terms[pairs.links]] / rates[
        children
    ]
    columns, rows = ((indexes + HISTORY_LENGTH).astype(np.int32) for indexes in (children, pairs.link_parents))
    size = len(sources)
    offsets = np.append(0, np.cumsum(np.bincount(columns, minlength=size))).astype(np.int32)
    system = sparse.eye_array(size, format="csc") - sparse.csc_array((probabilities, rows, offsets), (size, size))
    mass = spsolve_triangular(system, sources, lower=False, overwrite_A=True, unit_diagonal=True)
    return mass * np.maximum(1 - np.bincount(columns, probabilities, size), 0)

import tracemalloc

import numpy as np
import pytest

from mta_duck.stats.hawkes import credit as credit_module
from mta_duck.stats.hawkes.classes import assign_classes
from mta_duck.stats.hawkes.credit import compute_touch_weights, sum_replicate_deviations
from mta_duck.stats.hawkes.exposures import sum_exposures
from mta_duck.stats.hawkes.fit import fit_hawkes
from mta_duck.stats.hawkes.likelihood import build_likelihood
from mta_duck.stats.hawkes.visits import HISTORY_LENGTH, MAX_USER_VISITS, WINDOW_DAYS
from mta_duck.stats.set_support import estimate_set_support
from tests.support.click_logs import (
    build_log,
    build_sample,
    build_visits,
    fit_decay_model,
    simulate_decay_log,
    sum_hawkes_credit,
)


@pytest.fixture(scope="module")
def dense_log():
    """Six users, of whom one exceeds MAX_USER_VISITS and several exceed HISTORY_LENGTH."""
    rng = np.random.default_rng(1)
    users = np.repeat(np.arange(6), [300, 80, 40, 10, 3, 1])
    days, has_order = rng.uniform(0, 89, len(users)), rng.random(len(users)) < 0.04
    channels = np.append(rng.integers(3, size=len(users)), np.full(has_order.sum(), -1))
    return build_log(np.append(users, users[has_order]), np.append(days, days[has_order] + 1e-6), channels, 3)


def list_history(visits, child, day):
    """Yield (parent, age bin) for the history at `day` of a user whose next visit has the index `child`."""
    for parent in range(max(child - HISTORY_LENGTH, 0), child):
        if visits.users[parent] == visits.users[child - 1]:
            age_bin = int((day - visits.days[parent] > WINDOW_DAYS).sum())
            yield parent, 5 if visits.is_converting[parent:child].any() else age_bin


def test_exposures_match_numerical_integration(dense_log):
    sample = build_sample(dense_log)
    visits, step = sample.visits, 0.02
    activity, lifetime, windows = np.zeros((2, 12)), np.zeros((3, 2)), np.zeros((3, 6))
    for user in range(6):
        rows = np.flatnonzero(visits.users == user)
        end_day = visits.days[rows[-1]] if len(rows) == MAX_USER_VISITS else 90
        for day in np.arange(visits.days[rows[0]] + step / 2, end_day, step):
            count = np.searchsorted(visits.days[rows], day)
            status = int(visits.is_converting[rows[:count]].any())
            activity[:, 6 * status + int(day // 15)] += step * np.array([1, min(count - 1, HISTORY_LENGTH)])
            for parent, age_bin in list_history(visits, rows[0] + count, day):
                lifetime[visits.channels[parent], status] += step
                windows[visits.channels[parent], age_bin:] += step
    actual = sum_exposures(sample, np.array([0, 1, 2, 2]), np.zeros(len(visits), int), 1)
    np.testing.assert_allclose(actual.activity[0], activity, rtol=0.005, atol=0.2)
    np.testing.assert_allclose(actual.lifetime[0], lifetime, rtol=0.005)
    np.testing.assert_allclose(actual.windows[0], windows[:, :5], rtol=0.005)


def test_root_weights_match_recursion(dense_log, monkeypatch):
    monkeypatch.setattr(credit_module, "CHUNK_TOUCH_COUNT", 16)
    sample, visits = build_sample(dense_log), build_visits(dense_log)
    likelihood = build_likelihood(sample, assign_classes(sample), np.zeros(len(sample.visits), int), 1)
    counts = likelihood.get_initial_counts()
    model = likelihood.build_model(counts * np.random.default_rng(0).uniform(0.2, 2, len(counts)))
    classes = model.classes[visits.channels]
    roots = np.eye(len(visits))
    for child in np.flatnonzero(~visits.is_first):
        mark, status = 2 * classes[child] + visits.is_converting[child], int(visits.is_customer[child])
        constant, slope = model.activity_rates[:, 6 * status + int(visits.days[child] // 15), mark]
        rate, parent_rates = constant + slope * min(visits.ranks[child] - 1, HISTORY_LENGTH), np.zeros(len(visits))
        for parent, age_bin in list_history(visits, child, visits.days[child]):
            rate += model.lifetime_rates[classes[parent], status, mark]
            if age_bin < 5:
                parent_rates[parent] = (
                    model.kernel_rates[classes[parent], age_bin] * model.mark_mix[classes[parent], mark]
                )
                rate += parent_rates[parent] + model.burst_rates[age_bin] * model.entry_mix[mark]
        probabilities = parent_rates * visits.is_credited / rate
        roots[child] = (1 - probabilities.sum()) * roots[child] + probabilities @ roots
    np.testing.assert_allclose(compute_touch_weights(model, visits), roots[visits.is_converting].sum(0), atol=1e-8)


def test_em_increases_the_likelihood():
    sample = build_sample(simulate_decay_log())
    likelihood = build_likelihood(sample, assign_classes(sample), np.zeros(len(sample.visits), int), 1)
    counts, values = likelihood.get_initial_counts(), []
    for _ in range(20):
        counts, value = likelihood.update_counts(counts)
        values.append(value)
    assert (np.diff(values) > 0).all()


def test_memory_is_bounded_for_a_user_with_200000_touches():
    count = 200_000
    channels = np.append(np.arange(count) % 7, -1)
    visits = build_visits(build_log(np.zeros(count + 1, int), np.linspace(1, 20, count + 1), channels, 7))
    model = fit_decay_model()
    tracemalloc.start()
    weights = compute_touch_weights(model, visits)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert weights.sum() == pytest.approx(1)
    assert peak_bytes < 150e6


@pytest.mark.parametrize(
    ("users", "days", "channels", "expected"),
    [
        ([0, 0], [1, 1.01], [1, -1], [0, 1, 0]),
        ([0, 1, 1, 2], [1, 2, 2.01, 3], [0, 1, -1, 0], [0, 1, 0]),
        ([0, 0, 0], [1, 1, 1], [1, 1, -1], [0, 1, 0]),
        ([0, 0, 1], [1, 2, 3], [0, 1, 1], [0, 0, 0]),
    ],
    ids=["one_visit", "no_repeat_visits", "simultaneous", "no_orders"],
)
def test_degenerate_logs(users, days, channels, expected):
    sample = build_sample(build_log(users, days, channels, 2))
    fit = fit_hawkes(sample, np.random.default_rng(0))
    assert sum_hawkes_credit(fit.model, sample.visits, 2) == pytest.approx(expected)
    assert np.isfinite(sum_replicate_deviations(fit, sample)).all()
    assert 0 <= estimate_set_support(sample, np.array([False, True])) <= 1

"""Removal effects and their replicates against a naive reference implementation."""

from collections import Counter

import numpy as np
import pytest

from mta_duck.stats import markov
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.chain import StateSequences, build_chain
from mta_duck.stats.markov_order import score_orders

CHANNELS = 4


def get_windows(path, order):
    return [tuple(path[first : first + order]) for first in range(max(len(path) - order + 1, 1))]


def encode_window(window):
    return sum((channel + 1) * (CHANNELS + 1) ** index for index, channel in enumerate(window))


def build_test_chain(paths, counts, order):
    """Build the chain and its state sequences from paths and their (converting, non-converting, revenue) counts."""
    coded = [[encode_window(window) for window in get_windows(path, order)] for path in paths]
    edges = [
        (*pair, *row)
        for states, row in zip(coded, counts, strict=True)
        for pair in zip([0, *states], [*states, -1], strict=True)
    ]
    sources, targets, *amounts = (np.array(column) for column in zip(*edges, strict=True))
    chain = build_chain(sources, targets, *amounts, order, np.arange(-1, CHANNELS), CHANNELS)
    states = Ragged.from_rows(np.searchsorted(chain.states, row) for row in coded)
    return chain, StateSequences(states, counts[:, 0], counts[:, 1])


def compute_expected_reward(paths, counts, order, column, removed_channel=None):
    transition_counts, departures, reward = Counter(), Counter(), Counter()
    for path, row in zip(paths, counts, strict=True):
        states = [(), *get_windows(path, order)]
        reward[states[-1]] += row[column]
        for state, next_state in zip(states, [*states[1:], None], strict=True):
            departures[state] += row[0] + row[1]
            transition_counts[state, next_state] += row[0] + row[1]
    state_indexes = {
        state: index for index, state in enumerate(state for state in departures if removed_channel not in state)
    }
    system = np.eye(len(state_indexes))
    for (state, next_state), journeys in transition_counts.items():
        if state in state_indexes and next_state in state_indexes:
            system[state_indexes[state], state_indexes[next_state]] -= journeys / departures[state]
    return np.linalg.solve(system, [reward[state] / departures[state] for state in state_indexes])[state_indexes[()]]


def draw_paths(seed):
    rng = np.random.default_rng(seed)
    return [rng.integers(0, CHANNELS, rng.integers(1, 10)).tolist() for _ in range(80)], rng.uniform(0.1, 9, (80, 3))


@pytest.fixture(params=["dense", "iterative"], autouse=True)
def solver(request, monkeypatch):
    monkeypatch.setattr(markov, "MAX_DENSE_STATES", 10_000 if request.param == "dense" else 0)


@pytest.mark.parametrize("order", range(1, 7))
def test_effects_equal_a_separate_solve_for_each_channel(order):
    paths, counts = draw_paths(order)
    actual = markov.compute_removal_effects(build_test_chain(paths, counts, order)[0]).effects
    for effects, column in zip(actual, (0, 2), strict=True):
        remaining = [compute_expected_reward(paths, counts, order, column, channel) for channel in range(CHANNELS)]
        assert effects == pytest.approx(
            1 - np.array(remaining) / compute_expected_reward(paths, counts, order, column), abs=1e-9
        )


def test_effects_are_exact_on_a_long_chain_with_few_branches():
    rng = np.random.default_rng(0)
    paths, counts = [rng.integers(0, CHANNELS, 400).tolist(), [0] * 5000, [1]], np.ones((3, 3))
    remaining = [compute_expected_reward(paths, counts, 6, 0, channel) for channel in range(CHANNELS)]
    actual = markov.compute_removal_effects(build_test_chain(paths, counts, 6)[0]).effects[0]
    assert actual == pytest.approx(1 - np.array(remaining) / 0.5, abs=1e-8)


@pytest.mark.parametrize("order", [1, 3])
def test_replicates_are_the_derivative_of_a_refit(order):
    paths, counts = draw_paths(0)
    step = 1e-5 * np.random.default_rng(1).standard_normal(counts.shape)
    chain, state_sequences = build_test_chain(paths, counts, order)
    transition_counts, departures, rewards = markov.build_perturbation_map(chain, state_sequences)(
        step[:, 0] + step[:, 1], step[:, 0], step[:, 2]
    )
    reward_loss = markov.compute_removal_effects(
        chain, markov.CountPerturbations(transition_counts[None], departures[None], rewards[:, None])
    ).reward_loss
    refitted = markov.compute_removal_effects(build_test_chain(paths, counts + step, order)[0]).reward_loss
    assert reward_loss[:, 1] - reward_loss[:, 0] == pytest.approx(
        refitted[:, 0] - reward_loss[:, 0], rel=1e-2, abs=1e-10
    )


@pytest.mark.parametrize("order", [1, 2, 3])
def test_held_out_likelihood_finds_the_planted_order(order):
    rng = np.random.default_rng(order)
    odds = np.cumsum(rng.dirichlet([2] * CHANNELS + [0.6, 2], (CHANNELS + 1,) * order), axis=-1)
    journeys = Counter()
    for _ in range(20_000):
        path = [0] * order + [int(rng.integers(1, CHANNELS + 1))]
        while (step := int(np.searchsorted(odds[tuple(path[-order:])], rng.random()))) < CHANNELS:
            path.append(step + 1)
        journeys[tuple(path[order:]), step == CHANNELS] += 1
    paths = sorted({path for path, _ in journeys})
    converting_count, non_converting_count = (
        np.array([journeys[path, outcome] for path in paths], float) for outcome in (True, False)
    )
    assert score_orders(Ragged.from_rows(paths), converting_count, non_converting_count, 6, rng).selected_order == order

"""Exact removal effects: the decrease in a chain's expected reward when a channel's states lead to exit.

With Q the transition probabilities and r the reward per visit, the expected reward is e0' (I - Q)^-1 r. Removing a
channel takes its states out of that system. Conversions and revenue are two rewards of the same system.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Bools, Floats
from mta_duck.stats.chain import Chain, StateSequences

MAX_DENSE_STATES = 2_001  # up to this size, one dense inverse is shared by all channels
_CHANNELS_PER_BATCH = 16
_EDGES_PER_BATCH = 1 << 15
_TOLERANCE = 1e-12

# Solves x = M x + b once for each column of a (states, systems) mask, within the states that the column keeps.
Solver = Callable[[Floats, Bools], Floats]


@dataclass(frozen=True)
class CountPerturbations:
    """The difference between each replicate's counts and the chain's."""

    transition_counts: Floats  # (replicates, stored entries of `Chain.transition_counts`)
    departures: Floats  # (replicates, states)
    rewards: Floats  # (2, replicates, states): conversions, revenue


@dataclass(frozen=True)
class RemovalResult:
    """The first axis is the reward, conversions then revenue. The second is the estimate, then each replicate."""

    expected: Floats  # (2, 1 + replicates): the reward of a journey in the whole chain
    reward_loss: Floats  # (2, 1 + replicates, channels)

    @property
    def effects(self) -> Floats:
        """(2, channels)"""
        expected = self.expected[:, :1]
        return np.divide(
            self.reward_loss[:, 0], expected, out=np.zeros_like(self.reward_loss[:, 0]), where=expected != 0
        )


def compute_removal_effects(
    chain: Chain, perturbations: CountPerturbations | None = None, thread_count: int = 1
) -> RemovalResult:
    """Compute the removal effects. Replicates are first-order in `perturbations`, so they share their solves."""
    state_count, channel_count = chain.membership.shape
    departures = chain.departures
    transitions = (sparse.diags_array(1 / departures) @ chain.transition_counts).tocsr()
    solve_values, solve_visits = _build_solvers(transitions)
    rewards = np.stack([chain.converting_count, chain.revenue]) / departures
    start = np.eye(1, state_count)[0]

    def compute_expected_rewards(is_retained: Bools) -> Floats:
        visits = solve_visits(start, is_retained)
        estimate = (rewards @ visits)[:, None]
        if perturbations is None:
            return estimate
        per_journey = visits / departures[:, None]
        derivatives = [
            _compute_derivative(
                chain, perturbations, reward_perturbation, per_journey, solve_values(reward, is_retained)
            )
            for reward, reward_perturbation in zip(rewards, perturbations.rewards, strict=True)
        ]
        return np.concatenate([estimate, estimate + np.stack(derivatives)], axis=1)

    def compute_rewards_without(offset: int) -> Floats:
        return compute_expected_rewards(
            chain.membership[:, offset : offset + _CHANNELS_PER_BATCH].toarray(order="C") == 0
        )

    unrestricted = compute_expected_rewards(np.ones((state_count, 1), bool))
    with ThreadPoolExecutor(thread_count) as executor:
        remaining = np.concatenate(
            list(executor.map(compute_rewards_without, range(0, channel_count, _CHANNELS_PER_BATCH))), axis=2
        )
    is_present = np.diff(chain.membership.indptr) > 0
    return RemovalResult(unrestricted[:, :, 0], (unrestricted - remaining) * is_present)


def build_perturbation_map(
    chain: Chain, state_sequences: StateSequences
) -> Callable[[Floats, Floats, Floats], tuple[Floats, Floats, Floats]]:
    """Return a function from changes in each sequence's counts to one replicate of `CountPerturbations`."""
    state_count, steps = len(chain.states), state_sequences.states
    sources = np.roll(steps.values, 1)
    sources[steps.offsets[:-1]] = 0
    edge_indexes = sparse.csr_array(
        (np.arange(chain.transition_counts.nnz), chain.transition_counts.indices, chain.transition_counts.indptr),
        (state_count, state_count),
    )
    edges = sparse.csr_array(
        (np.ones(len(sources)), edge_indexes[sources, steps.values], steps.offsets),
        (len(steps), chain.transition_counts.nnz),
    )
    edge_sources, ends = chain.transition_counts.tocoo().row, steps.values[steps.offsets[1:] - 1]

    def map_to_chain(journeys: Floats, converting_count: Floats, revenue: Floats) -> tuple[Floats, Floats, Floats]:
        transition_counts = journeys @ edges
        terminations = np.bincount(ends, journeys, state_count).astype(float)
        departures = np.bincount(edge_sources, transition_counts, state_count) + terminations
        return (
            transition_counts,
            departures,
            np.stack([np.bincount(ends, converting_count, state_count), np.bincount(ends, revenue, state_count)]),
        )

    return map_to_chain


def _compute_derivative(
    chain: Chain, perturbations: CountPerturbations, rewards: Floats, visits: Floats, values: Floats
) -> Floats:
    """Return the (replicates, systems) derivative of the expected reward along each perturbation.

    `visits` is divided by each state's departures, and `values` is the expected reward from each state.
    """
    derivative = rewards @ visits - perturbations.departures @ (visits * values)
    edges = chain.transition_counts.tocoo()
    for offset in range(0, edges.nnz, _EDGES_PER_BATCH):
        batch = slice(offset, offset + _EDGES_PER_BATCH)
        derivative += perturbations.transition_counts[:, batch] @ (visits[edges.row[batch]] * values[edges.col[batch]])
    return derivative


def _build_solvers(transitions: sparse.csr_array) -> tuple[Solver, Solver]:
    """Return the solvers for M = Q, which gives values, and for M = Q', which gives visits."""
    state_count = transitions.shape[0]
    if state_count > MAX_DENSE_STATES:
        return _build_iterative_solver(transitions), _build_iterative_solver(transitions.T.tocsr())
    fundamental = np.linalg.inv(np.eye(state_count) - transitions.toarray())
    return _build_dense_solver(fundamental), _build_dense_solver(fundamental.T)


def _build_dense_solver(inverse: Floats) -> Solver:
    """Removing states A from a system with inverse N turns its solution x into x - N[:, A] N[A, A]^-1 x[A]."""

    def solve(right_hand_side: Floats, is_retained: Bools) -> Floats:
        unrestricted = inverse @ right_hand_side
        removals = (np.flatnonzero(~column) for column in is_retained.T)
        corrections = [
            inverse[:, removed] @ np.linalg.solve(inverse[np.ix_(removed, removed)], unrestricted[removed])
            for removed in removals
        ]
        return (unrestricted[:, None] - np.stack(corrections, axis=1)) * is_retained

    return solve


def _build_iterative_solver(matrix: sparse.csr_array) -> Solver:
    """Run BiCGSTAB on all the columns as one system, so that they share each pass over the matrix."""
    from scipy.sparse.linalg import LinearOperator, bicgstab, spsolve

    def solve(right_hand_side: Floats, is_retained: Bools) -> Floats:
        target = (right_hand_side[:, None] * is_retained).ravel()
        scale = np.linalg.norm(target)
        if scale == 0:
            return np.zeros(is_retained.shape)

        def apply_operator(vector: Floats) -> Floats:
            product = matrix @ vector.reshape(is_retained.shape)
            product *= is_retained
            return vector - product.ravel()

        # From 0, the first residual would be the start state alone, on which BiCGSTAB breaks down.
        initial_solution = (is_retained / len(right_hand_side)).ravel()
        system = LinearOperator((len(target), len(target)), apply_operator, dtype=float)
        with np.errstate(all="ignore"):
            solution = bicgstab(system, target / scale, initial_solution, rtol=_TOLERANCE, maxiter=300)[0] * scale
            if np.linalg.norm(apply_operator(solution) - target) <= 100 * _TOLERANCE * scale:
                return solution.reshape(is_retained.shape)
        # BiCGSTAB stagnates on long chains with few branches, whose sparse factorisation is cheap.
        identity = sparse.eye_array(len(right_hand_side))
        systems = (
            (identity - sparse.diags_array(mask * 1.0) @ matrix, right_hand_side * mask) for mask in is_retained.T
        )
        return np.stack(
            [spsolve(left.tocsc(), masked_right_hand_side) for left, masked_right_hand_side in systems], axis=1
        )

    return solve

"""The blocker model against exhaustive enumeration."""

import itertools

import numpy as np
import pytest

from mta_duck.domain.incomplete_paths import UNKNOWN
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.imputation.blocker_draws import draw_unknown_touches
from mta_duck.stats.imputation.blocker_model import BlockerModel, run_e_step
from mta_duck.stats.imputation.covariate_likelihood import CovariateLikelihood
from mta_duck.stats.imputation.journeys import JourneyGroups, Journeys
from mta_duck.stats.imputation.links import build_links

_ = UNKNOWN
ROWS = [[0, _, _, 1], [_], [2, 2], [_, 1, _, _], [1, _, 1], [_, _, _]]
OUTCOMES = np.array([0, 1, 1, 0, 1, 0])


@pytest.fixture(scope="module")
def small_problem():
    rng = np.random.default_rng(0)
    model = BlockerModel(
        *(rng.random(shape) for shape in [(2, 5, 5), 2, 2, 1, (2, 3), (2, 3)]), np.ones(3)
    ).project_to_feasible()
    touches = Ragged.from_rows(ROWS)
    levels = rng.integers(2, size=(len(touches.values), 1))
    return (
        model,
        Journeys(touches, np.ones((len(ROWS), 2)), levels, np.ones(3, bool)),
        rng.integers(2, size=len(levels)),
    )


def enumerate_latent_states(model, row, outcome, regimes):
    """Yield the joint probability of the observations with every segment, class and completion."""
    hidden_rates = model.compute_hidden_rates()
    for segment, user_class, *path in itertools.product(
        range(2), range(2), *([0, 1, 2] if channel == _ else [channel] for channel in row)
    ):
        steps = list(itertools.pairwise([3, *path, 3 + outcome]))
        hidden = hidden_rates[regimes, user_class, path]
        probability = np.prod([model.transitions[segment][step] for step in steps])
        probability *= np.where(np.array(row) == _, hidden, 1 - hidden).prod()
        yield (
            segment,
            user_class,
            path,
            steps,
            probability * model.segment_shares[segment] * model.class_shares[user_class],
        )


def test_expected_counts_match_enumeration(small_problem):
    model, journeys, regimes = small_problem
    groups = JourneyGroups(journeys, np.arange(len(ROWS)), OUTCOMES, np.arange(1.0, 7))
    expected = run_e_step(
        model, build_links(groups, regimes, 2, np.zeros(len(groups.unknown_indexes), int)), groups.sizes
    )

    transitions, membership, touches = np.zeros((2, 5, 5)), np.zeros((2, 2)), np.zeros((2, 2, 2, 3))
    for n, (row, path_regimes) in enumerate(zip(ROWS, np.split(regimes, journeys.touches.offsets[1:-1]), strict=True)):
        assignments = list(enumerate_latent_states(model, row, OUTCOMES[n], path_regimes))
        total = sum(assignment[-1] for assignment in assignments)
        assert expected.log_likelihoods[n] == pytest.approx(np.log(total))
        for segment, user_class, path, steps, probability in assignments:
            weight = groups.sizes[n] * probability / total
            membership[segment, user_class] += weight
            np.add.at(transitions[segment], tuple(np.transpose(steps)), weight)
            np.add.at(touches, (np.equal(row, _).astype(int), path_regimes, user_class, path), weight)
    assert expected.transitions == pytest.approx(transitions)
    assert expected.membership == pytest.approx(membership)
    assert np.stack([expected.observed, expected.hidden]) == pytest.approx(touches)


def test_draws_follow_the_posterior(small_problem):
    model, journeys, regimes = small_problem
    copies = 40_000
    indexes = journeys.touches.get_value_indexes(np.array([3]))
    ratios = np.array([[1, 2, 4], [3, 1, 1.0]])
    groups = JourneyGroups(journeys, np.full(copies, 3), np.zeros(copies, int), np.ones(copies))
    sampled = draw_unknown_touches(
        groups, [model], regimes, CovariateLikelihood(np.ones(1), {0: ratios}), np.random.default_rng(0)
    )

    posterior = np.zeros((3, 3, 3))
    for *_user, path, _steps, probability in enumerate_latent_states(model, ROWS[3], 0, regimes[indexes]):
        posterior[path[0], path[2], path[3]] += (
            probability * ratios[journeys.covariate_levels[indexes, 0], path][[0, 2, 3]].prod()
        )
    shares = np.bincount(sampled.reshape(-1, 3) @ [9, 3, 1], minlength=27) / copies
    assert shares == pytest.approx(posterior.ravel() / posterior.sum(), abs=0.007)

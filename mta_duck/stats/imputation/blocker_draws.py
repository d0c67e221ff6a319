"""Posterior draws from the blocker model: first a journey's segment and class, then its unknown touches."""

import itertools

import numpy as np

from mta_duck.stats.arrays import Ints
from mta_duck.stats.imputation.blocker_model import BlockerModel, compute_class_posteriors, run_backward_pass
from mta_duck.stats.imputation.categorical import draw_categories
from mta_duck.stats.imputation.covariate_likelihood import CovariateLikelihood
from mta_duck.stats.imputation.journeys import UNKNOWN, JourneyGroups
from mta_duck.stats.imputation.links import build_links

_UNKNOWN_TOUCHES_PER_BATCH = 50_000  # bounds the memory of the backward messages


def draw_unknown_touches(
    groups: JourneyGroups,
    models: list[BlockerModel],
    regimes: Ints,
    likelihood: CovariateLikelihood,
    rng: np.random.Generator,
) -> Ints:
    """Return (models, unknown touches) states. `regimes` has one entry for each touch of the journeys."""
    boundaries = np.unique([*groups.unknown_groups[::_UNKNOWN_TOUCHES_PER_BATCH], len(groups)])
    batches = (groups.take(slice(*bounds)) for bounds in itertools.pairwise(boundaries))
    return np.hstack([_draw_batch(batch, models, regimes, likelihood, rng) for batch in batches])


def _draw_batch(
    groups: JourneyGroups,
    models: list[BlockerModel],
    regimes: Ints,
    likelihood: CovariateLikelihood,
    rng: np.random.Generator,
) -> Ints:
    levels = groups.journeys.covariate_levels[groups.touch_indexes[groups.unknown_indexes]]
    state_count = groups.journeys.state_count
    pattern_ids, representatives = likelihood.factorize_patterns(levels)
    links = build_links(groups, regimes[groups.touch_indexes], len(models[0].outage_rates), pattern_ids)
    ratios = likelihood.compute_ratios(levels[representatives], state_count)[links.pattern_ids]

    previous_states = groups.previous_states[groups.unknown_indexes]
    has_unknown_successor = groups.next_states[groups.unknown_indexes] == UNKNOWN
    steps = [np.flatnonzero(previous_states != UNKNOWN)]  # step k holds the k-th touch of every run
    while len(successors := steps[-1][has_unknown_successor[steps[-1]]] + 1):
        steps.append(successors)

    imputed_states = np.empty((len(models), len(groups.unknown_indexes)), np.int8)
    for model, sampled in zip(models, imputed_states, strict=True):
        messages = run_backward_pass(model, links, ratios)
        latent_labels = draw_categories(
            [(compute_class_posteriors(messages.log_joint)[0].T, np.arange(len(groups)))], rng
        )
        segments, classes = np.divmod(latent_labels[groups.unknown_groups].astype(np.int64), len(model.class_shares))
        node_likelihoods = messages.node_likelihoods.reshape(-1, state_count + 2)
        transitions = model.transitions.reshape(-1, state_count + 2)
        rows = (segments * len(ratios) + links.nodes) * len(model.class_shares) + classes
        for touches in steps:
            previous = previous_states[touches] if touches is steps[0] else sampled[touches - 1]
            transition_rows = segments[touches] * (state_count + 2) + previous
            sampled[touches] = draw_categories([(node_likelihoods, rows[touches]), (transitions, transition_rows)], rng)
    return imputed_states.clip(max=state_count - 1)  # rounding must not select an outcome state

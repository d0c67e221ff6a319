"""The likelihood and EM steps of first-order Markov chains whose touches are hidden by latent user classes.

Class 0 is the ordinary user, with one hidden rate for all channels. Each further class is a blocker, with a higher rate
for each channel. An outage hides a share of a channel's touches for all users.

Each user segment has its own chain, independent of the class. With a single chain, differences in channel preference
would be attributed to blocking.
"""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.imputation.categorical import CategoryWeights
from mta_duck.stats.imputation.links import Links

_EPSILON, _MAX_RATE = 1e-7, 1 - 1e-4  # keep rates inside (0, 1)
_PRIOR_TRANSITIONS = 1.0  # pseudo-count for each state, distributed as the marginal
_PRIOR_TOUCHES = 5.0  # pseudo-count for each channel of a blocker class, at the ordinary rate


@dataclass(frozen=True)
class BlockerModel:
    transitions: Floats  # (segments, states + 2, states + 2): row `states` is the start; the last columns are outcomes
    segment_shares: Floats  # (segments,) shares of the journeys
    class_shares: Floats  # (classes,)
    ordinary_rate: Floats  # (1,) the probability that any touch is hidden
    blocking_rates: Floats  # (classes, states) P(hidden by blocking); EM preserves zeros
    outage_rates: Floats  # (regimes, states) P(hidden by an outage); EM preserves zeros
    imputable_mask: Floats  # (states,) 1, or 0 for a state that is never hidden

    @property
    def rates(self) -> Floats:
        """(classes, states) the probability that a touch is hidden, outside an outage."""
        return self.imputable_mask * (1 - (1 - self.ordinary_rate) * (1 - self.blocking_rates))

    def project_to_feasible(self) -> BlockerModel:
        """Clip the rates to their bounds and normalise the distributions."""
        rates = (
            self.ordinary_rate.clip(_EPSILON, _MAX_RATE),
            self.blocking_rates.clip(0, _MAX_RATE),
            self.outage_rates.clip(0, _MAX_RATE),
        )
        return BlockerModel(
            _normalise_counts(self.transitions),
            _normalise_counts(self.segment_shares),
            _normalise_counts(self.class_shares),
            *rates,
            self.imputable_mask,
        )

    def compute_hidden_rates(self) -> Floats:
        """Return (regimes, classes, states) probabilities that a touch is hidden."""
        return 1 - (1 - self.outage_rates[:, None]) * (1 - self.rates)


@dataclass(frozen=True)
class Messages:
    """The backward pass, scaled at each node. Arrays are (segments, nodes, classes, states + 2)."""

    node_likelihoods: Floats  # P(observations from this node on | its state)
    incoming_likelihoods: Floats  # P(observations from this node on | the previous touch's state)
    log_joint: Floats  # (segments * classes, groups): log P(segment, class, journey)


@dataclass(frozen=True)
class ExpectedCounts:
    """Expected sufficient statistics, given the observations."""

    transitions: Floats
    membership: Floats  # (segments, classes) journeys
    observed: Floats  # (regimes, classes, states) touches
    hidden: Floats
    log_likelihoods: Floats  # (groups,) of one journey


def run_backward_pass(model: BlockerModel, links: Links, likelihood_ratios: CategoryWeights | None = None) -> Messages:
    """Compute the backward messages, in the dtype of the (nodes, states) `likelihood_ratios` if given."""
    dtype = np.float64 if likelihood_ratios is None else likelihood_ratios.dtype
    hidden_rates = model.compute_hidden_rates()
    regime_count, class_count, state_count = hidden_rates.shape
    width, terminal_nodes = state_count + 2, links.depths[0]
    hidden, visible = np.zeros((regime_count, class_count, width), dtype), np.ones((regime_count, class_count, width))
    hidden[..., :state_count], visible[..., :state_count] = hidden_rates, 1 - hidden_rates

    emissions = hidden.take(links.regimes, axis=0)
    if likelihood_ratios is not None:
        emissions[..., :state_count] *= likelihood_ratios[:, None]
    node_likelihoods = np.empty((len(model.segment_shares), *emissions.shape), dtype)
    node_likelihoods[:, terminal_nodes] = (visible[:, None] * np.eye(width)[:, None]).reshape(-1, class_count, width)
    incoming_likelihoods, scales = np.empty_like(node_likelihoods), np.zeros(node_likelihoods.shape[:3], dtype)
    backward = model.transitions.mT.astype(dtype)
    backward[..., -1] = 1  # no transition leaves this state, so its column computes the message's sum
    for nodes in links.depths:
        if nodes is not terminal_nodes:
            parent_messages = incoming_likelihoods.take(links.parents[nodes], axis=1)
            sums = parent_messages[..., -1:]
            np.multiply(parent_messages / sums, emissions[nodes], out=node_likelihoods[:, nodes])
            scales[:, nodes] = scales.take(links.parents[nodes], axis=1) + np.log(sums[..., 0])
        np.matmul(
            _flatten_nodes(node_likelihoods[:, nodes]), backward, out=_flatten_nodes(incoming_likelihoods[:, nodes])
        )
    head_scales = scales[:, links.head_nodes].swapaxes(0, 1)
    by_link = np.log(incoming_likelihoods[:, links.head_nodes, :, links.source_states]) + head_scales
    log_joint = links.counts @ by_link.reshape(len(by_link), -1)
    return Messages(
        node_likelihoods,
        incoming_likelihoods,
        np.add(log_joint.T, np.log(np.outer(model.segment_shares, model.class_shares)).reshape(-1, 1), order="C"),
    )


def _flatten_nodes(messages: Floats) -> Floats:
    """Return a (segments, nodes * classes, states + 2) view."""
    return messages.reshape(len(messages), -1, messages.shape[-1])


def compute_class_posteriors(log_joint: Floats) -> tuple[Floats, Floats]:
    """Return (segments * classes, groups) posterior probabilities, and (groups,) log likelihoods."""
    log_max = log_joint.max(axis=0)
    probabilities = log_joint - log_max
    np.exp(np.maximum(probabilities, -60, out=probabilities), out=probabilities)
    totals = probabilities.sum(axis=0)
    probabilities /= totals
    return probabilities, log_max + np.log(totals)


def run_e_step(model: BlockerModel, links: Links, sizes: Floats) -> ExpectedCounts:
    messages = run_backward_pass(model, links)
    probabilities, log_likelihoods = compute_class_posteriors(messages.log_joint)
    membership = np.multiply(probabilities, sizes, out=probabilities)
    segment_count, _, class_count, width = messages.node_likelihoods.shape

    # Propagate the expected counts from each link's head to its terminal node, indexed by the previous state.
    inflow, visits = np.zeros_like(messages.node_likelihoods), np.empty_like(messages.node_likelihoods)
    inflow[:, links.head_nodes, :, links.source_states] = (links.counts.T @ membership.T).reshape(
        -1, segment_count, class_count
    )
    for nodes, (parents, children) in zip(links.depths[::-1], links.child_ranges[::-1], strict=True):
        inflow[:, nodes] /= messages.incoming_likelihoods[:, nodes]
        np.matmul(_flatten_nodes(inflow[:, nodes]), model.transitions, out=_flatten_nodes(visits[:, nodes]))
        visits[:, nodes] *= messages.node_likelihoods[:, nodes]
        if nodes is not links.depths[0]:
            inflow[:, parents] += np.add.reduceat(visits[:, nodes], children, axis=1)
    transitions = model.transitions * (_flatten_nodes(inflow).mT @ _flatten_nodes(messages.node_likelihoods))
    by_regime = links.by_regime @ visits.sum(axis=0).reshape(-1, class_count * width)
    observed, hidden = by_regime.reshape(2, -1, class_count, width)[..., :-2]
    return ExpectedCounts(
        transitions, membership.sum(axis=1).reshape(segment_count, class_count), observed, hidden, log_likelihoods
    )


def run_m_step(model: BlockerModel, expected: ExpectedCounts) -> BlockerModel:
    pooled = expected.transitions.sum(axis=0)
    pooled = _normalise_counts(pooled + _PRIOR_TRANSITIONS * _normalise_counts(pooled.sum(axis=0)))
    transitions = expected.transitions + _PRIOR_TRANSITIONS * pooled

    by_outage = expected.hidden * model.outage_rates[:, None] / model.compute_hidden_rates().clip(_EPSILON**2)
    touches = expected.observed + expected.hidden
    hidden = (expected.hidden - by_outage).sum(axis=0)
    at_risk = (touches - by_outage).sum(axis=0) * model.imputable_mask
    is_ordinary = (model.blocking_rates == 0) | (hidden <= model.ordinary_rate * at_risk)
    ordinary_rate = np.array([hidden[is_ordinary].sum() / (at_risk[is_ordinary].sum() + _EPSILON)]).clip(
        max=1 - _EPSILON
    )
    blocking_rates = ((hidden - ordinary_rate * at_risk) / ((1 - ordinary_rate) * (at_risk + _PRIOR_TOUCHES))).clip(
        _EPSILON
    )
    outage_rates = by_outage.sum(axis=1) / (touches.sum(axis=1) + 1)
    segment_shares, class_shares = expected.membership.sum(axis=1), expected.membership.sum(axis=0)
    return BlockerModel(
        transitions,
        segment_shares,
        class_shares,
        ordinary_rate,
        blocking_rates * (model.blocking_rates > 0),
        outage_rates,
        model.imputable_mask,
    ).project_to_feasible()


def _normalise_counts(counts: Floats) -> Floats:
    """Return strictly positive values that sum to 1 along the last axis."""
    counts = np.maximum(counts, _EPSILON**2 * (1 + counts.max(axis=-1, keepdims=True)))
    return counts / counts.sum(axis=-1, keepdims=True)

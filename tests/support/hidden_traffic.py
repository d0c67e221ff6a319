"""Journeys with a known truth, ways to hide their touches, and the credit that each variant then misallocates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mta_duck.config.settings import Settings
from mta_duck.domain.incomplete_paths import UNKNOWN, IncompletePaths
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.grouping import group_equal_rows
from mta_duck.stats.pooling import pool_estimates

CHANNELS = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mi")
DAYS = 42


@dataclass(frozen=True)
class Users:
    """One row for each journey."""

    touches: Ragged
    is_converting: np.ndarray


@dataclass(frozen=True)
class Scenario:
    blockers: tuple = ()  # (share of users, the channels they lose, the probability or probabilities of losing them)
    random_share: float = 0.0  # the share of all touches lost at random
    outage_channel: str | None = None  # a channel that loses every touch in the third week
    covariates: tuple = ()


THESIS_BLOCKED_CHANNELS = ("beta", "lambda", "theta")
SCENARIOS = {
    "10% lose beta, lambda, theta; 1% at random": Scenario(((0.1, THESIS_BLOCKED_CHANNELS, 1),), 0.01),
    "30% lose beta, lambda, theta; 5% at random": Scenario(((0.3, THESIS_BLOCKED_CHANNELS, 1),), 0.05),
    "20% lose alpha, epsilon; 2% at random": Scenario(((0.2, ("alpha", "epsilon"), 1),), 0.02),
    "25% lose iota, kappa, zeta; 2% at random": Scenario(((0.25, ("iota", "kappa", "zeta"), 1),), 0.02),
    "10% at random": Scenario(random_share=0.1),
    "three kinds of blocker; 2% at random": Scenario(
        ((0.1, THESIS_BLOCKED_CHANNELS, 1), (0.08, ("iota", "kappa"), 1), (0.06, ("eta", "epsilon"), 0.8)), 0.02
    ),
    "30% lose half of beta, lambda, theta; 2% at random": Scenario(((0.3, THESIS_BLOCKED_CHANNELS, 0.5),), 0.02),
    "20% lose nine channels, at rates from 10% to 90%; 2% at random": Scenario(
        (
            (
                0.2,
                (*THESIS_BLOCKED_CHANNELS, "iota", "kappa", "zeta", "eta", "alpha", "epsilon"),
                (0.9, 0.8, 0.7, 0.3, 0.5, 0.6, 0.2, 0.1, 0.4),
            ),
        ),
        0.02,
    ),
    "eta breaks for a week; 1% at random": Scenario(random_share=0.01, outage_channel="eta"),
    "the same, with the day as a covariate": Scenario(random_share=0.01, outage_channel="eta", covariates=("day",)),
    "everyone loses 30% of eta; 2% at random": Scenario(((1, ("eta",), 0.3),), 0.02),
    "the same, with the landing page as a covariate": Scenario(((1, ("eta",), 0.3),), 0.02, covariates=("page",)),
    "30% lose beta, lambda, theta, mostly on one device, a covariate": Scenario(
        ((0.3, THESIS_BLOCKED_CHANNELS, 1),), 0.02, covariates=("device",)
    ),
}


def load_thesis_users(reference):
    table = pd.read_csv(next((reference / "data" / "channelattribution").glob("*.csv")), sep=";")
    paths = Ragged.from_rows([CHANNELS.index(name) for name in path.split(" > ")] for path in table["path"])
    counts = table[["total_conversions", "total_null"]].to_numpy().ravel()
    cells = np.repeat(np.arange(len(counts)), counts)
    return Users(paths.take(cells // 2), cells % 2 == 0)


def simulate_users(user_count, seed):
    """Simulate journeys that violate the first-order Markov assumption.

    Segments have their own channels and lengths, users return to the channel before last, and every touch adds to the
    probability of converting.
    """
    rng = np.random.default_rng([seed, 1])
    volumes = np.array([25, 10, 2, 0.5, 4, 3, 16, 9, 18, 3, 7, 0.2])
    channel_weights = volumes * rng.gamma(4, size=(3, len(volumes)))
    segments = rng.integers(3, size=user_count)
    lengths = 1 + rng.negative_binomial(2, np.array([0.6, 0.45, 0.3])[segments]).clip(max=29)
    steps = np.zeros((30, user_count), np.int8)
    for segment, weights in enumerate(channel_weights):
        steps[:, segments == segment] = rng.choice(
            len(weights), (30, (segments == segment).sum()), p=weights / weights.sum()
        )
    for step in range(1, 30):
        repeat_draws = rng.random(user_count)
        steps[step] = np.select(
            [repeat_draws < 0.25, repeat_draws < 0.4], [steps[step - 1], steps[max(step - 2, 0)]], steps[step]
        )
    touches = Ragged.from_lengths(steps.T[np.arange(30) < lengths[:, None]].astype(np.int64), lengths)
    effects = rng.uniform(0.01, 0.1, len(volumes))
    return Users(touches, rng.random(user_count) > np.exp(-touches.to_matrix(len(volumes)) @ effects))


def mask_touches(users, scenario, seed):
    """Mask touches according to `scenario`, and return an imputer's input."""
    rng = np.random.default_rng([seed, 2])
    true_channels, rows = users.touches.values, users.touches.rows
    class_draws, lower_bound = rng.random(len(users.is_converting)), 0
    is_hidden = rng.random(len(true_channels)) < scenario.random_share
    for share, channels, rate in scenario.blockers:
        is_blocker = (lower_bound <= class_draws) & (class_draws < lower_bound + share)
        rates = np.zeros(len(CHANNELS))
        rates[[CHANNELS.index(channel) for channel in channels]] = rate
        is_hidden |= is_blocker[rows] & (rng.random(len(true_channels)) < rates[true_channels])
        lower_bound += share
    levels = {
        "day": (rng.integers(DAYS, size=len(class_draws))[rows] + users.touches.positions) % DAYS,
        "page": np.where(rng.random(len(true_channels)) < 0.7, 3 * true_channels, -3)
        + 3
        + rng.integers(3, size=len(true_channels)),
        "device": (rng.random(len(class_draws)) < np.where(class_draws < lower_bound, 0.8, 0.2))[rows],
    }
    if scenario.outage_channel:
        is_hidden |= (true_channels == CHANNELS.index(scenario.outage_channel)) & (levels["day"] // 7 == 2)
    covariate_levels = (
        np.array([levels[name] for name in scenario.covariates], np.int64).reshape(-1, len(true_channels)).T
    )
    touches = replace(users.touches, values=np.where(is_hidden, UNKNOWN, true_channels))
    return group_paths(Users(touches, users.is_converting), scenario.covariates, covariate_levels)


def group_paths(users, covariates, covariate_levels, channels=CHANNELS):
    codes = users.touches.values
    for levels in covariate_levels.T:
        codes = np.unique(codes * (levels.max() + 1) + levels, return_inverse=True)[1]
    encoded = replace(users.touches, values=codes)
    first_indexes, paths = group_equal_rows(encoded, encoded.hash_rows())
    converting_count = np.bincount(paths, users.is_converting)
    non_converting_count = np.bincount(paths, ~users.is_converting)
    path_levels = covariate_levels[users.touches.get_value_indexes(first_indexes)]
    return IncompletePaths(
        channels, users.touches.take(first_indexes), converting_count, non_converting_count, covariates, path_levels
    )


def compute_credit_shares(touches, converting_count, non_converting_count):
    """Return (2, channels + 1) first-order Markov and linear shares. Unknown touches are the last channel."""
    size = len(CHANNELS) + 1
    values, counts = touches.values % size, converting_count + non_converting_count
    linear = np.bincount(values, (converting_count / touches.lengths)[touches.rows], size)
    previous_states = np.where(touches.positions == 0, size, np.roll(values, 1))
    transition_counts = np.bincount(previous_states * size + values, counts[touches.rows], (size + 1) * size).reshape(
        -1, size
    )
    visits = np.maximum(transition_counts.sum(axis=0), 1e-12)
    fundamental = np.linalg.inv(np.eye(size) - transition_counts[:size] / visits[:, None])
    probabilities = fundamental @ (np.bincount(values[touches.offsets[1:] - 1], converting_count, size) / visits)
    markov = transition_counts[size] @ fundamental / np.diag(fundamental) * probabilities
    return np.stack([markov / markov.sum(), linear / linear.sum()])


def compute_true_shares(users):
    return compute_credit_shares(users.touches, users.is_converting * 1.0, ~users.is_converting * 1.0)


def compute_dropped_shares(paths):
    touches = paths.touches
    is_known = touches.values != UNKNOWN
    is_selected = is_known | (np.bincount(touches.rows, is_known) == 0)[touches.rows]
    retained_touches = Ragged.from_lengths(touches.values[is_selected], np.bincount(touches.rows[is_selected]))
    return compute_credit_shares(retained_touches, paths.converting_count, paths.non_converting_count)


def concatenate_imputed_paths(paths, draw):
    """Return the touches and counts of the complete paths and one draw's completions."""
    rows = np.flatnonzero(~paths.journeys.has_unknown_touch)
    complete_paths = paths.touches.take(rows)
    touches = Ragged.from_lengths(
        np.append(complete_paths.values, draw.touches.values), np.append(complete_paths.lengths, draw.touches.lengths)
    )
    return (
        touches,
        np.append(paths.converting_count[rows], draw.converting_count),
        np.append(paths.non_converting_count[rows], draw.non_converting_count),
    )


def compute_imputed_shares(paths, imputation):
    return np.mean(
        [compute_credit_shares(*concatenate_imputed_paths(paths, draw)) for draw in imputation.draws], axis=0
    )


def compute_misallocation(shares, truth):
    """Return the misallocated fractions of Markov and linear credit."""
    return np.abs(shares - truth).sum(axis=1) / 2


def _check_coverage(paths, imputation, truth, rng, replicates=8):
    """Return (2, channels): whether each share's pooled 95% bootstrap interval covers the truth."""
    shares = []
    for draw in imputation.draws:
        touches, *counts = concatenate_imputed_paths(paths, draw)
        samples = [counts, *(rng.standard_gamma(counts) for _ in range(replicates))]
        shares.append([compute_credit_shares(touches, *sample) for sample in samples])
    shares = np.array(shares)
    pooled = pool_estimates(shares[:, 0], shares[:, 1:].var(axis=1, ddof=1), len(shares) * (replicates - 1))
    margins = stdtrit(pooled.degrees_of_freedom, 0.975) * np.sqrt(pooled.variance)
    return (np.abs(pooled.estimate - truth) <= margins)[:, :-1]


def measure_coverage(imputer, scenario, users, samples, settings):
    """Return the share of intervals that cover a population's Markov and linear shares, over samples of its users."""
    population, rng, covered = simulate_users(max(200_000, 5 * users), 0), np.random.default_rng(0), []
    truth = compute_true_shares(population)
    for seed in range(samples):
        rows = rng.integers(len(population.is_converting), size=users)
        paths = mask_touches(Users(population.touches.take(rows), population.is_converting[rows]), scenario, seed)
        covered.append(
            _check_coverage(paths, imputer.impute(paths, Settings.parse(settings | {"seed": seed})), truth, rng)
        )
    return np.mean(covered)

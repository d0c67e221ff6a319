"""The inputs of the Hawkes model and of the channel flags, computed from a ClickLog without SQL or sampling."""

from functools import cache

import numpy as np

from mta_duck.planning.channel_flags import ChannelFlags, ChannelProfiles
from mta_duck.simulate.worlds.click_log import DAY_COUNT, DIRECT_INDEX, ORDER, build_click_log
from mta_duck.simulate.worlds.registry import simulate_world
from mta_duck.stats.hawkes.credit import compute_touch_weights
from mta_duck.stats.hawkes.fit import fit_hawkes
from mta_duck.stats.hawkes.visits import (
    HISTORY_LENGTH,
    MAX_USER_VISITS,
    UNKNOWN_CHANNEL,
    WINDOW_COUNT,
    WINDOW_DAYS,
    Histories,
    Sample,
    Visits,
)

LOOKBACK_DAYS = 30
FOLLOWING_DAYS = 3


def build_log(users, days, channels, channel_count):
    costs = {f"channel {index}": 1.0 for index in range(channel_count)}
    users, days, channels = np.asarray(users), np.asarray(days, float), np.asarray(channels)
    return build_click_log(costs, users, days, channels, 10.0 * (channels == ORDER), np.zeros((channel_count, 2)))


def build_flags(channel_count, follows_intent=(), is_too_new=()):
    indexes = np.arange(channel_count)
    is_false = np.zeros(channel_count, bool)
    is_intent, is_new = np.isin(indexes, follows_intent), np.isin(indexes, is_too_new)
    return ChannelFlags(indexes > 0, np.ones(channel_count), 1.0 * is_intent, is_intent, is_false, is_new, is_false)


def build_visits(log, is_unknown=False):
    """Return all visits of `log`. `is_unknown` masks its rows."""
    rows = np.flatnonzero(log.channels != ORDER)
    is_converting = np.append((log.channels[1:] == ORDER) & (np.diff(log.users) == 0), False)[rows]
    users, days = log.users[rows], log.days[rows]
    journeys = np.cumsum(find_journey_starts(users, days, is_converting))
    last_indexes = np.searchsorted(journeys, journeys, "right") - 1
    is_credited = is_converting[last_indexes] & (days[last_indexes] - days <= LOOKBACK_DAYS)
    return Visits(users, days, np.where(is_unknown, UNKNOWN_CHANNEL, log.channels)[rows], is_converting, is_credited)


def find_journey_starts(users, days, is_converting):
    return np.append(True, (np.diff(users) != 0) | (np.diff(days) > LOOKBACK_DAYS) | is_converting[:-1])


def build_sample(log, is_unknown=False):
    """Return every user's first MAX_USER_VISITS visits, with a history row for each pair of visits."""
    visits = build_visits(log, is_unknown)
    columns = (visits.users, visits.days, visits.channels, visits.is_converting, visits.is_credited)
    visits = Visits(*(column[visits.ranks < MAX_USER_VISITS] for column in columns))
    children, lags = np.nonzero(visits.ranks[:, None] > np.arange(HISTORY_LENGTH))
    parents = children - lags - 1
    age_bins = np.searchsorted(WINDOW_DAYS, visits.days[children] - visits.days[parents])
    age_bins[visits.order_indexes[parents] != visits.order_indexes[children]] = WINDOW_COUNT
    histories = Histories(children, visits.channels[parents], age_bins, np.ones(len(children), int))
    amounts = np.outer(visits.is_credited, [1.0, 10.0])
    return Sample(visits, histories, np.ones(len(visits)), amounts, len(log.channel_names), DAY_COUNT)


def build_profiles(log):
    visits, channel_count = build_visits(log), len(log.channel_names)
    is_first = find_journey_starts(visits.users, visits.days, visits.is_converting)
    is_recent = ~is_first & (np.diff(visits.days, prepend=0) <= FOLLOWING_DAYS)
    is_following = is_recent & (np.diff(visits.channels, prepend=0) != 0)
    touch_counts, *counts, ages = (
        np.bincount(visits.channels, values, channel_count).astype(float)
        for values in (None, is_following, ~is_recent, is_first, visits.is_credited, DAY_COUNT - visits.days)
    )
    is_marketing = np.arange(channel_count) != DIRECT_INDEX
    return ChannelProfiles(touch_counts, touch_counts, *counts, ages / np.maximum(touch_counts, 1), is_marketing)


def sum_hawkes_credit(model, visits, channel_count):
    """Return the conversions of each channel, with unknown touches last, after checking that each journey sums to 1."""
    weights = compute_touch_weights(model, visits)
    assert (weights >= 0).all()
    assert not weights[~visits.is_credited].any()
    np.testing.assert_allclose(np.bincount(visits.order_indexes, weights)[: visits.is_converting.sum()], 1)
    return np.bincount(visits.channels % (channel_count + 1), weights, channel_count + 1)


def attribute_log(log, is_unknown=False):
    fit = fit_hawkes(build_sample(log, is_unknown), np.random.default_rng(0))
    return sum_hawkes_credit(fit.model, build_visits(log, is_unknown), len(log.channel_names))


@cache
def simulate_decay_log():
    return simulate_world("decay", 40_000, 7, is_randomized=False)


@cache
def fit_decay_model():
    return fit_hawkes(build_sample(simulate_decay_log()), np.random.default_rng(0)).model


def measure_misallocation(credit, expected):
    """Return half the L1 distance between the shares of the channels other than Direct."""
    return np.abs(credit[1:] / credit[1:].sum() - expected[1:] / expected[1:].sum()).sum() / 2

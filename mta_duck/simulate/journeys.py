"""Simulate the true touches and orders of a shop's users, before any tracking loss."""

from dataclasses import dataclass

import numpy as np

from mta_duck.simulate.shop import DIRECT_INDEX, Shop
from mta_duck.stats.arrays import Bools, Floats, Ints

_SECONDS_PER_DAY = 86_400
_REPEAT_PROBABILITY = 0.2  # that a touch repeats the channel of the previous touch
_INTEREST_RATIO = 3.0  # interested users per buyer
_MEAN_RETURN_DAYS = 1.5

# The journey indices, times and channel indices of the touches at one position of their journeys.
type TouchStep = tuple[Ints, Floats, Ints]


@dataclass(frozen=True)
class Activity:
    """Unsorted touches and orders, one for each array element."""

    user_indices: Ints
    times: Floats  # seconds since the start of the simulation
    channel_indices: Ints  # -1 for an order
    revenue: Floats


def simulate_activity(shop: Shop, is_customer: Bools, rng: np.random.Generator) -> Activity:
    """Simulate one journey for each user, and after each order another with probability `shop.return_rate`."""
    duration = shop.day_count * _SECONDS_PER_DAY
    user_indices, start_times = np.arange(len(is_customer)), rng.uniform(0, duration, len(is_customer))
    chunks: list[tuple[Ints, Floats, Ints, Floats]] = []
    while len(user_indices):
        steps, end_times, survival = _simulate_touches(shop, is_customer[user_indices], start_times, rng)
        base_rates = np.where(is_customer[user_indices], shop.base_rates[1], shop.base_rates[0])
        variates, probabilities = rng.random(len(user_indices)), 1 - (1 - base_rates) * survival
        is_converting = variates < probabilities
        if shop.return_visit_rate:
            steps.append(_simulate_return_visits(shop, variates < _INTEREST_RATIO * probabilities, end_times, rng))
            returning_indices, return_times, _ = steps[-1]
            end_times[returning_indices] = return_times
        buyer_indices = user_indices[is_converting]
        order_times = end_times[is_converting] + rng.uniform(120, 1500, len(buyer_indices))
        revenue = np.round(rng.lognormal(4.1 + 0.25 * is_customer[buyer_indices], 0.6), 2)
        chunks.extend(
            (user_indices[journey_indices], times, channel_indices, np.zeros(len(times)))
            for journey_indices, times, channel_indices in steps
        )
        chunks.append((buyer_indices, order_times, np.full(len(buyer_indices), -1), revenue))

        is_returning = rng.random(len(buyer_indices)) < shop.return_rate
        user_indices = buyer_indices[is_returning]
        start_times = order_times[is_returning] + _SECONDS_PER_DAY * (1 + rng.exponential(14, len(user_indices)))
    user_indices, times, channel_indices, revenue = (np.concatenate(column) for column in zip(*chunks, strict=True))
    is_in_period = times < duration
    return Activity(*(column[is_in_period] for column in (user_indices, times, channel_indices, revenue)))


def _simulate_return_visits(shop: Shop, is_interested: Bools, end_times: Floats, rng: np.random.Generator) -> TouchStep:
    journey_indices = np.flatnonzero(is_interested & (rng.random(len(is_interested)) < shop.return_visit_rate))
    delays = 3600 + rng.exponential(_MEAN_RETURN_DAYS * _SECONDS_PER_DAY, len(journey_indices))
    is_intent = rng.random(len(journey_indices)) < shop.intent_share
    channel_indices = np.where(is_intent, len(shop.channels) - 1, DIRECT_INDEX)
    return journey_indices, end_times[journey_indices] + delays, channel_indices


def _simulate_touches(
    shop: Shop, is_customer: Bools, start_times: Floats, rng: np.random.Generator
) -> tuple[list[TouchStep], Floats, Floats]:
    """Return the touches by position, each journey's end time, and its survival: the product of (1 - effect)."""
    first_weights = shop.get_channel_values("first_touch_weight")
    later_weights = shop.get_channel_values("later_touch_weight")
    effects = shop.get_channel_values("effect")
    customer_multipliers = np.array([3 if channel.name in ("Email", "Retargeting") else 1 for channel in shop.channels])
    mean_delay = min(2.5, 8 / shop.mean_touches) * _SECONDS_PER_DAY
    journey_count = len(start_times)
    journey_indices, times, survival = np.arange(journey_count), start_times.copy(), np.ones(journey_count)
    has_channel = np.zeros((journey_count, len(effects)), bool)
    channel_indices: Ints = np.zeros(journey_count, np.int64)
    steps: list[TouchStep] = []
    while active_count := len(journey_indices):
        base_weights = later_weights if steps else first_weights
        new_user_draws, customer_draws = (
            rng.choice(len(weights), active_count, p=weights / weights.sum())
            for weights in (base_weights, base_weights * customer_multipliers)
        )
        is_repeat = rng.random(active_count) < (_REPEAT_PROBABILITY if steps else 0)
        draws = np.where(is_customer[journey_indices], customer_draws, new_user_draws)
        channel_indices = np.where(is_repeat, channel_indices, draws)
        is_exposed = has_channel[journey_indices, channel_indices]
        survival[journey_indices] *= np.where(is_exposed, 1, 1 - effects[channel_indices])
        has_channel[journey_indices, channel_indices] = True
        steps.append((journey_indices, times[journey_indices], channel_indices))

        is_continuing = rng.random(active_count) > 1 / shop.mean_touches
        journey_indices, channel_indices = journey_indices[is_continuing], channel_indices[is_continuing]
        times[journey_indices] += 3600 + rng.exponential(mean_delay, len(journey_indices))
    return steps, times, survival

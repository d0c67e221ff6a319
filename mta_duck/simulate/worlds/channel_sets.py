"""Worlds in which a first touch leads to the others, and one noisy-or draw over distinct channels decides the order.

A disabled channel keeps its touches and loses its effect. The truth is the expected loss given the journeys.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mta_duck.simulate.worlds.click_log import (
    DAY_COUNT,
    DIRECT,
    DIRECT_INDEX,
    ORDER,
    ClickLog,
    build_click_log,
    draw_order_delays,
    draw_order_revenue,
)
from mta_duck.simulate.worlds.randomization import randomize_channels
from mta_duck.stats.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class SetChannel:
    first_weight: float  # relative frequency as a journey's first touch
    later_weight: float  # relative frequency as a later touch
    effect: float  # P(the channel converts a journey that contains it)
    cost_per_click: float = 0.0
    customer_multiplier: float = 1.0  # of both weights, for existing customers


@dataclass(frozen=True)
class SetWorld:
    channels: dict[str, SetChannel]  # Direct must be the first key
    mean_touch_count: float = 2.9
    mean_gap_days: float = 2.5
    repeat_probability: float = 0.2  # P(a touch has the channel of the previous touch)
    customer_share: float = 0.15
    base_rates: tuple[float, float] = (0.003, 0.02)  # of new users and of existing customers
    return_probability: float = 0.45  # P(a buyer starts another journey)
    mean_return_days: float = 14.0

    def get_parameter(self, name: str) -> Floats:
        return np.array([getattr(channel, name) for channel in self.channels.values()], float)

    def randomize(self, rng: np.random.Generator) -> Self:
        return replace(
            self, channels=randomize_channels(self.channels, ("first_weight", "later_weight", "effect"), rng)
        )


SET_WORLDS = {
    "shop": SetWorld(
        {
            DIRECT: SetChannel(8, 17, 0.015),
            "Organic Search": SetChannel(22, 13, 0.030),
            "Paid Search": SetChannel(11, 19, 0.050, 1.3),
            "Paid Social": SetChannel(21, 7, 0.040, 0.8),
            "Email": SetChannel(3, 14, 0.070, 0.3, customer_multiplier=3),
            "Display": SetChannel(14, 4, 0.008, 0.5),
            "Retargeting": SetChannel(1, 15, 0.010, 0.9, customer_multiplier=3),
            "Organic Social": SetChannel(9, 4, 0.015),
            "Affiliates": SetChannel(4, 6, 0.020, 1.6),
            "Paid Video": SetChannel(7, 1, 0.045, 1.1),
        }
    )
}


def simulate_set_world(world: SetWorld, user_count: int, rng: np.random.Generator) -> ClickLog:
    effects = world.get_parameter("effect")
    is_customer = rng.random(user_count) < world.customer_share
    users, days = np.arange(user_count), rng.uniform(0, DAY_COUNT, user_count)
    losses = np.zeros((len(effects), 2))
    blocks = []
    while len(users):
        journeys, touch_days, channels = _draw_touches(world, is_customer[users], days, rng)
        has_channel = np.zeros((len(users), len(effects)), bool)
        has_channel[journeys, channels] = True
        np.maximum.at(days, journeys, touch_days)
        days += draw_order_delays(len(users), rng)
        survival = (1 - np.take(world.base_rates, is_customer[users])) * np.exp(has_channel @ np.log1p(-effects))
        revenue = draw_order_revenue(len(users), rng)
        lifts = has_channel * (survival * (days < DAY_COUNT))[:, None] * effects / (1 - effects)
        losses += lifts.T @ np.stack([np.ones(len(users)), revenue], 1)

        buyers = np.flatnonzero(rng.random(len(users)) > survival)
        blocks.append((users[journeys], touch_days, channels, np.zeros(len(journeys))))
        blocks.append((users[buyers], days[buyers], np.full(len(buyers), ORDER), revenue[buyers]))
        returning = buyers[rng.random(len(buyers)) < world.return_probability]
        users, days = users[returning], days[returning] + 1 + rng.exponential(world.mean_return_days, len(returning))
    losses[DIRECT_INDEX] = 0
    users, days, channels, revenue = map(np.concatenate, zip(*blocks, strict=True))
    costs = {name: channel.cost_per_click for name, channel in world.channels.items()}
    return build_click_log(costs, users, days, channels, revenue, losses)


def _draw_touches(
    world: SetWorld, is_customer: Bools, start_days: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats, Ints]:
    """Return the journey index, day and channel of every touch."""
    multipliers = world.get_parameter("customer_multiplier")

    def draw_channels(parameter: str, journeys: Ints) -> Ints:
        weights = world.get_parameter(parameter)
        new, existing = (rng.choice(len(w), len(journeys), p=w / w.sum()) for w in (weights, weights * multipliers))
        return np.where(is_customer[journeys], existing, new)

    journeys, days = np.arange(len(start_days)), start_days
    channels = draw_channels("first_weight", journeys)
    steps = []
    while len(journeys):
        steps.append((journeys, days, channels))
        continues = rng.random(len(journeys)) > 1 / world.mean_touch_count
        journeys = journeys[continues]
        days = days[continues] + 1 / 24 + rng.exponential(world.mean_gap_days, len(journeys))
        repeats = rng.random(len(journeys)) < world.repeat_probability
        channels = np.where(repeats, channels[continues], draw_channels("later_weight", journeys))
    journeys, days, channels = map(np.concatenate, zip(*steps, strict=True))
    return journeys, days, channels

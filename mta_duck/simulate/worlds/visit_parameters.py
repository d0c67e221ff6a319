"""Parameters of the worlds in which clicks carry orders, cause return visits and raise later order rates."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mta_duck.simulate.worlds.click_log import DIRECT
from mta_duck.simulate.worlds.randomization import randomize_channels
from mta_duck.stats.arrays import Floats


@dataclass(frozen=True)
class VisitChannel:
    click_rate: float = 0.0  # exogenous clicks per user per DAY_COUNT days
    session_hazard: float = 0.0  # cumulative order hazard in the visit that the click starts
    return_visits: float = 0.0  # expected number of later visits caused by one click
    carryover: float = 0.0  # relative increase of the order hazard in later visits, at age 0
    half_life_days: float = 1.0  # of the return-visit delay and of `carryover`
    substitution: float = 0.0  # P(a visit becomes Direct | channel disabled), except for return visits
    cost_per_click: float = 0.0
    launch_day: float = -np.inf
    requires_order: bool = False  # only users with an earlier order receive the channel


@dataclass(frozen=True)
class VisitWorld:
    channels: dict[str, VisitChannel]  # Direct must be the first key
    activity_shape: float = 2.0  # gamma shape of the user's visit-rate multiplier, mean 1
    fatigue: float = 0.5  # a click's effects are divided by 1 + fatigue * (decayed count of that channel's clicks)
    return_mix: dict[str, float] = field(default_factory=lambda: {DIRECT: 1.0})
    return_hazard: float = 0.10
    return_substitution: float = 0.8  # P(a return visit becomes Direct | its channel is disabled)
    allows_repeat_orders: bool = False  # if false, a user has no visit after an order
    customer_visit_rate: float = 0.0  # additional Direct visits per DAY_COUNT days after the first order
    customer_hazard: float = 0.25
    existing_customer_share: float = 0.0
    intent_rate: float = 0.0  # latent purchase-intent episodes per user per DAY_COUNT days
    intent_mix: dict[str, tuple[float, float]] = field(default_factory=dict)  # channel: (weight, order hazard)
    episode_days: float = 0.0  # if positive, a user's exogenous visits fall in one in-market period of this mean length
    is_set_based: bool = False  # one order draw at the user's last visit, noisy-or over distinct channels

    def get_parameter(self, name: str) -> Floats:
        return np.array([getattr(channel, name) for channel in self.channels.values()], float)

    def randomize(self, rng: np.random.Generator) -> Self:
        fields = ("click_rate", "session_hazard", "return_visits", "carryover", "half_life_days")
        return replace(self, channels=randomize_channels(self.channels, fields, rng))

"""Worlds in which clicks advance users through hidden funnel states, which drive later visits and orders.

The states are unaware, aware, considering and ready. The continuous-time chain is simulated by uniformization: each
user has ticks at TICK_RATE, and one uniform variate selects the event of a tick. All replays share the variates.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mta_duck.simulate.worlds.click_log import (
    BURN_IN_DAYS,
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

TICK_RATE = 0.7  # per day; an upper bound of the sum of a user's event rates
MAX_ACTIVITY = 4.0
STATE_COUNT = 4

type ByState = tuple[float, float, float, float]

_UPPER_FUNNEL: ByState = (1.0, 0.5, 0.15, 0.0)
_LOWER_FUNNEL: ByState = (0.4, 1.0, 1.0, 0.0)


@dataclass(frozen=True)
class FunnelChannel:
    click_rate: float = 0.0  # clicks per user per DAY_COUNT days that do not depend on the state
    demand_weight: float = 0.0  # relative share of the visits that the state drives
    advance_probability: float = 0.0  # P(a visit advances the state), times `state_profile`
    state_profile: ByState = _LOWER_FUNNEL
    substitution: float = 0.0  # P(a state-driven visit becomes Direct | channel disabled)
    cost_per_click: float = 0.0


@dataclass(frozen=True)
class FunnelWorld:
    channels: dict[str, FunnelChannel]  # Direct must be the first key
    advance_rates: ByState = (0.0012, 0.015, 0.03, 0.0)  # per day, without a visit
    regress_rates: ByState = (0.0, 0.06, 0.08, 0.10)
    visit_rates: ByState = (0.001, 0.03, 0.12, 0.30)
    order_probabilities: ByState = (0.002, 0.02, 0.09, 0.30)  # of a visit, in the state after it
    activity_shape: float = 2.0  # gamma shape of the user's multiplier of `click_rate`

    def randomize(self, rng: np.random.Generator) -> Self:
        fields = ("click_rate", "demand_weight", "advance_probability")
        regress_rates = np.array(self.regress_rates) * rng.uniform(0.6, 1.5)
        return replace(
            self, channels=randomize_channels(self.channels, fields, rng), regress_rates=tuple(regress_rates)
        )


_CHANNELS = {
    DIRECT: FunnelChannel(0.10, 0.45),
    "Organic Search": FunnelChannel(0.20, 0.30, 0.15, substitution=0.5),
    "Paid Search": FunnelChannel(0.15, 0.20, 0.25, substitution=0.5, cost_per_click=1.8),
    "Paid Social": FunnelChannel(0.45, 0.0, 0.40, _UPPER_FUNNEL, cost_per_click=1.0),
    "Display": FunnelChannel(0.40, 0.0, 0.06, _UPPER_FUNNEL, cost_per_click=0.7),
    "Video": FunnelChannel(0.18, 0.0, 0.60, _UPPER_FUNNEL, cost_per_click=1.6),
    "Email": FunnelChannel(0.18, 0.03, 0.35, cost_per_click=0.3),
}
_INTENT_CHANNELS = {
    "Brand Search": FunnelChannel(0.01, 0.30, 0.02, substitution=0.92, cost_per_click=1.5),
    "Retargeting": FunnelChannel(0.0, 0.20, 0.04, substitution=0.80, cost_per_click=2.5),
}

FUNNEL_WORLDS = {
    "latent_funnel": FunnelWorld(_CHANNELS),
    # States last twice as long, and more demand arises without a click.
    "latent_slow": FunnelWorld(
        _CHANNELS, (0.002, 0.012, 0.02, 0.0), (0.0, 0.03, 0.04, 0.05), (0.002, 0.015, 0.06, 0.15), activity_shape=1.0
    ),
    "latent_intent": FunnelWorld(_CHANNELS | _INTENT_CHANNELS),
}


def simulate_funnel_world(world: FunnelWorld, user_count: int, rng: np.random.Generator) -> ClickLog:
    """Replay r disables channel r. Replay DIRECT_INDEX disables nothing and is the log."""
    channels = list(world.channels.values())
    replays = np.arange(len(channels))[:, None]
    click_rates = np.array([channel.click_rate for channel in channels]) / DAY_COUNT
    demand_weights = np.array([channel.demand_weight for channel in channels])
    substitution = np.array([channel.substitution for channel in channels])
    advance = np.array([channel.advance_probability * np.array(channel.state_profile) for channel in channels])
    visit_rates, advance_rates, regress_rates, order_probabilities = map(
        np.array, (world.visit_rates, world.advance_rates, world.regress_rates, world.order_probabilities)
    )
    activity = np.minimum(rng.gamma(world.activity_shape, 1 / world.activity_shape, user_count), MAX_ACTIVITY)
    states = np.zeros((len(channels), user_count), np.int8)
    days = np.full(user_count, -float(BURN_IN_DAYS))
    totals = np.zeros((len(channels), 2))
    blocks = []
    while (days < DAY_COUNT).any():
        days = days + rng.exponential(1 / TICK_RATE, user_count)
        # [0, TICK_RATE) holds clicks, then state-driven visits, from its start, and transitions from its end.
        variates = rng.uniform(0, TICK_RATE, user_count)
        demand_variates = variates - activity * click_rates.sum()
        highest_states = states.max(0)
        has_event = (demand_variates < visit_rates[highest_states]) | (
            TICK_RATE - variates < np.maximum.accumulate(advance_rates + regress_rates)[highest_states]
        )
        users = np.flatnonzero(has_event & (days < DAY_COUNT))
        count, state = len(users), states[:, users]
        is_click, transition_variates = demand_variates[users] < 0, TICK_RATE - variates[users]
        channel = np.where(
            is_click,
            rng.choice(len(channels), count, p=click_rates / click_rates.sum()),
            rng.choice(len(channels), count, p=demand_weights / demand_weights.sum()),
        )
        substitution_variates, advance_variates, order_variates = rng.random((3, count))
        is_disabled = (channel == replays) & (replays != DIRECT_INDEX)
        is_substituted = ~is_click & (substitution_variates < substitution[channel])
        is_visit = (demand_variates[users] < visit_rates[state]) & (~is_disabled | is_substituted)
        advances = transition_variates < advance_rates[state]
        regresses = ~advances & (transition_variates < (advance_rates + regress_rates)[state])
        advances |= is_visit & ~is_disabled & (advance_variates < advance[channel, state])
        state = np.clip(state + advances - regresses, 0, STATE_COUNT - 1)
        is_order = is_visit & (order_variates < order_probabilities[state])
        states[:, users] = np.where(is_order, 0, state)

        order_days, revenue = days[users] + draw_order_delays(count, rng), draw_order_revenue(count, rng)
        totals += (is_order & (order_days >= 0) & (order_days < DAY_COUNT)) @ np.stack([np.ones(count), revenue], 1)
        visits, orders = np.flatnonzero(is_visit[DIRECT_INDEX]), np.flatnonzero(is_order[DIRECT_INDEX])
        blocks.append((users[visits], days[users[visits]], channel[visits], np.zeros(len(visits))))
        blocks.append((users[orders], order_days[orders], np.full(len(orders), ORDER), revenue[orders]))
    users, days, channel, revenue = map(np.concatenate, zip(*blocks, strict=True))
    costs = {name: parameters.cost_per_click for name, parameters in world.channels.items()}
    return build_click_log(costs, users, days, channel, revenue, totals[DIRECT_INDEX] - totals)

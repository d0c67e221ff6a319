"""Replays of a visit world. The log is one replay, and each counterfactual is another with one channel disabled."""

import numpy as np

from mta_duck.simulate.worlds.click_log import DAY_COUNT, ORDER, ClickLog, build_click_log
from mta_duck.simulate.worlds.visit_candidates import draw_candidates
from mta_duck.simulate.worlds.visit_parameters import VisitWorld


class VisitReplay:
    """The candidate visits of one world, and replays of them."""

    def __init__(self, world: VisitWorld, user_count: int, rng: np.random.Generator) -> None:
        self.world, self.user_count, self.names = world, user_count, list(world.channels)
        self.candidates = draw_candidates(world, user_count, rng)
        users, times = self.candidates["user"], self.candidates["time"]
        ranks = np.arange(len(users)) - np.searchsorted(users, users)
        decay_rates = (np.log(2) / world.get_parameter("half_life_days")).astype(np.float32)
        elapsed = np.where(ranks > 0, np.diff(times, prepend=0), 0).astype(np.float32)
        by_rank = np.argsort(ranks, kind="stable")
        self.steps = [
            (rows, np.exp(-elapsed[rows, None] * decay_rates))
            for rows in np.split(by_rank, np.cumsum(np.bincount(ranks))[:-1])
        ]
        self.is_last = np.append(users[1:] != users[:-1], True)

    def replay_visits(self, disabled: tuple[str, ...] = ()) -> tuple[np.ndarray, np.ndarray]:
        """Return the masks (is_visit, is_order) over the candidates with the `disabled` channels off."""
        world, candidates = self.world, self.candidates
        is_return = candidates["parent"] >= 0
        is_disabled = np.isin(self.names, disabled)[candidates["channel"]]
        substitution = np.where(
            is_return, world.return_substitution, world.get_parameter("substitution")[candidates["channel"]]
        )
        is_reachable = ~is_disabled | (candidates["substitution_variate"] < substitution)
        if world.is_set_based:
            has_channel = np.zeros((self.user_count, len(self.names)), bool)
            has_channel[candidates["user"][is_reachable], candidates["channel"][is_reachable]] = True
            probability = -np.expm1(-has_channel.astype(float) @ world.get_parameter("session_hazard"))
            return is_reachable, self.is_last & (candidates["order_variate"] < probability[candidates["user"]])

        carryover = world.get_parameter("carryover").astype(np.float32)
        click_stock = np.zeros((self.user_count, len(self.names)), np.float32)
        is_customer = candidates["is_existing_customer"].copy()
        last_order_time = np.full(self.user_count, -np.inf)
        is_visit, is_order = np.zeros((2, len(is_return)), bool)
        effect_scale = np.zeros(len(is_return))
        for rows, decay in self.steps:
            users, channels, parents = (candidates[key][rows] for key in ("user", "channel", "parent"))
            stock = click_stock[users] * decay
            occurs = is_reachable[rows] & (is_customer[users] | ~candidates["requires_order"][rows])
            occurs &= world.allows_repeat_orders | ~is_customer[users]
            # An order cancels the pending return visits of earlier clicks.
            occurs &= (parents < 0) | (
                (candidates["return_variate"][rows] < effect_scale[parents])
                & (candidates["time"][parents] > last_order_time[users])
            )
            positions = np.arange(len(rows))
            is_click = occurs & candidates["is_ad_click"][rows] & ~is_disabled[rows]
            scale = np.where(is_click, 1 / (1 + world.fatigue * stock[positions, channels]), 1.0)
            hazard = candidates["hazard"][rows] * scale * (1 + (stock / (1 + world.fatigue * stock / 2)) @ carryover)
            orders = occurs & (candidates["order_variate"][rows] < -np.expm1(-hazard))
            stock[positions, channels] += is_click
            stock[orders] = 0
            click_stock[users], effect_scale[rows], is_visit[rows], is_order[rows] = (
                stock,
                scale * is_click,
                occurs,
                orders,
            )
            is_customer[users[orders]] = True
            last_order_time[users[orders]] = candidates["time"][rows[orders]]
        return is_visit, is_order

    def sum_orders(self, is_order: np.ndarray) -> np.ndarray:
        """Return the count and the revenue of the orders in the observation window."""
        times = self.candidates["order_time"]
        in_window = is_order & (times >= 0) & (times < DAY_COUNT)
        return np.array([in_window.sum(), self.candidates["revenue"][in_window].sum()])


def simulate_visit_world(world: VisitWorld, user_count: int, rng: np.random.Generator) -> ClickLog:
    replay = VisitReplay(world, user_count, rng)
    is_visit, is_order = replay.replay_visits()
    totals = replay.sum_orders(is_order)
    remaining = [totals, *(replay.sum_orders(replay.replay_visits((name,))[1]) for name in replay.names[1:])]
    candidates = replay.candidates
    return build_click_log(
        {name: channel.cost_per_click for name, channel in world.channels.items()},
        np.concatenate([candidates["user"][is_visit], candidates["user"][is_order]]),
        np.concatenate([candidates["time"][is_visit], candidates["order_time"][is_order]]),
        np.concatenate([candidates["channel"][is_visit], np.full(is_order.sum(), ORDER)]),
        np.concatenate([np.zeros(is_visit.sum()), candidates["revenue"][is_order]]),
        totals - np.array(remaining),
    )

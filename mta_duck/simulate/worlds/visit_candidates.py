"""The candidate visits of a visit world and their uniform variates, which all replays share."""

import numpy as np
from numpy.typing import ArrayLike

from mta_duck.simulate.worlds.click_log import (
    BURN_IN_DAYS,
    DAY_COUNT,
    DIRECT_INDEX,
    draw_order_delays,
    draw_order_revenue,
)
from mta_duck.simulate.worlds.visit_parameters import VisitWorld

FOLLOW_UP_DAYS = 45


def draw_candidates(world: VisitWorld, user_count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Draw every visit that can occur in any replay, sorted by user and time."""
    names = list(world.channels)
    start_day, end_day = -BURN_IN_DAYS, DAY_COUNT + FOLLOW_UP_DAYS
    activity = rng.gamma(world.activity_shape, 1 / world.activity_shape, user_count)
    episode_start = rng.uniform(start_day, end_day, user_count)
    episode_length = rng.exponential(max(world.episode_days, 1e-9), user_count) + 1
    blocks: list[dict[str, np.ndarray]] = []

    def draw_arrivals(rate: float) -> tuple[np.ndarray, np.ndarray]:
        users = np.repeat(np.arange(user_count), rng.poisson(activity * rate * (end_day - start_day) / DAY_COUNT))
        fractions = rng.random(len(users))
        if world.is_set_based:
            return users, (episode_start[users] - start_day) / (end_day - start_day) * (DAY_COUNT - 8) + 7 * fractions
        if world.episode_days:
            return users, episode_start[users] + episode_length[users] * fractions
        return users, start_day + (end_day - start_day) * fractions

    def append_block(
        user: np.ndarray,
        time: np.ndarray,
        channel: ArrayLike,
        hazard: ArrayLike,
        parent: ArrayLike = -1,
        requires_order: bool = False,
        is_ad_click: bool = False,
    ) -> None:
        columns: dict[str, ArrayLike] = {
            "user": user,
            "time": time,
            "channel": channel,
            "hazard": hazard,
            "parent": parent,
            "requires_order": requires_order,
            "is_ad_click": is_ad_click,
        }
        blocks.append({key: np.broadcast_to(value, len(user)) for key, value in columns.items()})

    for index, channel in enumerate(world.channels.values()):
        users, times = draw_arrivals(channel.click_rate / (2 if world.is_set_based else 1))
        is_live = times >= channel.launch_day
        append_block(
            users[is_live],
            times[is_live],
            index,
            channel.session_hazard,
            requires_order=channel.requires_order,
            is_ad_click=index != DIRECT_INDEX,
        )
    clicks = {key: np.concatenate([block[key] for block in blocks]) for key in ("user", "time", "channel")}
    parents = np.repeat(
        np.arange(len(clicks["user"])), rng.poisson(world.get_parameter("return_visits")[clicks["channel"]])
    )
    delays = 1 / 24 + rng.exponential(world.get_parameter("half_life_days")[clicks["channel"][parents]] / np.log(2))
    return_channels = rng.choice(
        [names.index(name) for name in world.return_mix], len(parents), p=list(world.return_mix.values())
    )
    append_block(
        clicks["user"][parents], clicks["time"][parents] + delays, return_channels, world.return_hazard, parents
    )
    if world.customer_visit_rate:
        append_block(
            *draw_arrivals(world.customer_visit_rate), DIRECT_INDEX, world.customer_hazard, requires_order=True
        )
    if world.intent_rate:
        users, times = draw_arrivals(world.intent_rate)
        episodes = np.repeat(np.arange(len(users)), 1 + rng.poisson(1.2, len(users)))
        weights, hazards = np.array(list(world.intent_mix.values())).T
        choices = rng.choice(len(weights), len(episodes), p=weights / weights.sum())
        indices = np.array([names.index(name) for name in world.intent_mix])
        append_block(
            users[episodes], times[episodes] + rng.exponential(2.0, len(episodes)), indices[choices], hazards[choices]
        )

    candidates = {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}
    order = np.lexsort((candidates["time"], candidates["user"]))
    sorted_index = np.empty_like(order)
    sorted_index[order] = np.arange(len(order))
    candidates = {key: values[order] for key, values in candidates.items()}
    candidates["parent"] = np.where(candidates["parent"] >= 0, sorted_index[candidates["parent"]], -1)
    for key in ("order_variate", "return_variate", "substitution_variate"):
        candidates[key] = rng.random(len(order))
    candidates["order_time"] = candidates["time"] + draw_order_delays(len(order), rng)
    candidates["revenue"] = draw_order_revenue(len(order), rng)
    candidates["is_existing_customer"] = rng.random(user_count) < world.existing_customer_share
    return candidates

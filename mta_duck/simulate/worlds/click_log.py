"""The output of every world simulator."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mta_duck.stats.arrays import Floats, Ints

DAY_COUNT = 90
BURN_IN_DAYS = 45
START_TIMESTAMP = np.datetime64("2026-01-01T00:00:00", "s")
DIRECT = "Direct"
DIRECT_INDEX = 0
ORDER = -1


@dataclass(frozen=True)
class ClickLog:
    """Visits and orders in [0, DAY_COUNT), sorted by user and day, and the truth by channel.

    The truth is the amount lost in that window when only that channel is disabled. It need not sum to the total.
    Direct has index DIRECT_INDEX, cannot be disabled, and has a truth of 0.
    """

    channel_names: tuple[str, ...]
    users: Ints
    days: Floats
    channels: Ints  # ORDER on an order
    revenue: Floats
    true_conversions: Floats  # (channels,)
    true_revenue: Floats  # (channels,)
    spend: Floats  # (channels,)

    def to_events(self) -> pd.DataFrame:
        """Return the log with the columns of an events file."""
        return pd.DataFrame(
            {
                "user_id": self.users,
                "timestamp": START_TIMESTAMP + (self.days * 86_400).astype("timedelta64[s]"),
                "channel": np.array([*self.channel_names, None], object)[self.channels],
                "conversion": (self.channels == ORDER).astype(int),
                "revenue": self.revenue,
            }
        )


def build_click_log(
    costs_per_click: dict[str, float], users: Ints, days: Floats, channels: Ints, revenue: Floats, losses: Floats
) -> ClickLog:
    """Filter and sort the rows. `losses` has shape (channels, 2): the true conversions and the true revenue."""
    rows = np.flatnonzero((days >= 0) & (days < DAY_COUNT))
    rows = rows[np.lexsort((days[rows], users[rows]))]
    click_counts = np.bincount(channels[rows][channels[rows] != ORDER], minlength=len(costs_per_click))
    spend = click_counts * np.array(list(costs_per_click.values()))
    return ClickLog(
        tuple(costs_per_click),
        users[rows],
        days[rows],
        channels[rows],
        revenue[rows],
        losses[:, 0],
        losses[:, 1],
        spend,
    )


def draw_order_delays(count: int, rng: np.random.Generator) -> Floats:
    """Return the days from the start of a visit to its order: 2 to 20 minutes."""
    return rng.uniform(2, 20, count) / 1440


def draw_order_revenue(count: int, rng: np.random.Generator) -> Floats:
    return np.round(rng.lognormal(4.1, 0.6, count), 2)

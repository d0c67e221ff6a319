"""The inputs of the Hawkes model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints

UNKNOWN_CHANNEL = -1
WINDOW_DAYS = np.array([1.0, 3.0, 7.0, 14.0, 30.0])
WINDOW_COUNT = len(WINDOW_DAYS)  # also the age bin of a touch that can no longer trigger a visit
HISTORY_LENGTH = 32  # a visit's rate depends on at most this many preceding touches
MAX_USER_VISITS = 256  # the fit censors a user at this visit
STRATUM_BUDGET = 300_000  # visits plus history entries, for each of converting and non-converting users


@dataclass(frozen=True)
class Visits:
    """Arrays of shape (visits,), sorted by user and time. Each user's visits start at their first."""

    users: Ints
    days: Floats  # from the start of the data
    channels: Ints  # channel ids from 0, or UNKNOWN_CHANNEL
    is_converting: Bools  # the last touch of a converting journey
    is_credited: Bools  # a touch of a converting journey within the lookback; true wherever `is_converting` is

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def is_first(self) -> Bools:
        return np.append(True, self.users[1:] != self.users[:-1])[: len(self)]

    @cached_property
    def user_indexes(self) -> Ints:
        return np.cumsum(self.is_first) - 1

    @cached_property
    def ranks(self) -> Ints:
        """The count of the user's earlier visits."""
        return np.arange(len(self)) - np.flatnonzero(self.is_first)[self.user_indexes]

    @cached_property
    def order_indexes(self) -> Ints:
        """The count of earlier converting visits over all users. On a credited touch, this indexes its journey."""
        return np.cumsum(self.is_converting) - self.is_converting

    @cached_property
    def is_customer(self) -> Bools:
        """Whether the user has an earlier order."""
        return self.order_indexes > self.order_indexes[np.arange(len(self)) - self.ranks]


@dataclass(frozen=True)
class Histories:
    """Counts of each visit's HISTORY_LENGTH preceding touches by channel and age bin. Arrays of shape (rows,)."""

    visit_indexes: Ints
    channels: Ints
    age_bins: Ints  # the index of the shortest window that contains the touch, or WINDOW_COUNT
    touch_counts: Ints


@dataclass(frozen=True)
class Sample:
    """The users on which the model is fitted."""

    visits: Visits
    histories: Histories
    weights: Floats  # (visits,) the inverse of the user's sampling probability
    amounts: Floats  # (visits, 2) the conversions and revenue of the visit's journey
    channel_count: int
    end_day: float  # the end of the data

"""The parameters of a fitted Hawkes model."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.hawkes.visits import HISTORY_LENGTH, WINDOW_DAYS, Visits

PERIOD_COUNT = 6
STATUS_COUNT = 2  # before and after the user's first order
MIN_RATE = 1e-12


@dataclass(frozen=True)
class HawkesModel:
    """Rates are visits per day. Mark 2c is a visit of class c without an order, and 2c + 1 is one with an order."""

    classes: Ints  # (channels + 1,) from `assign_classes`
    end_day: float
    activity_rates: Floats  # (2, statuses * periods, marks) the constant, and the rate per earlier repeat visit
    lifetime_rates: Floats  # (classes, statuses, marks) per earlier touch of any age
    burst_rates: Floats  # (windows,) per touch in each age bin
    entry_mix: Floats  # (marks,)
    kernel_rates: Floats  # (classes, windows) per touch in each age bin; non-increasing in age
    mark_mix: Floats  # (classes, marks)
    signal_shares: Floats  # (classes, marks) the share of the triggered rate that earns credit

    @property
    def triggered_counts(self) -> Floats:
        """(classes, marks): the expected visits that one touch triggers directly, if no order intervenes."""
        return (self.kernel_rates @ np.diff(WINDOW_DAYS, prepend=0))[:, None] * self.mark_mix


def get_marks(visits: Visits, classes: Ints) -> Ints:
    return 2 * classes[visits.channels] + visits.is_converting


def get_activity_cells(visits: Visits, end_day: float) -> Ints:
    """Return each visit's index on the axis of statuses * periods."""
    periods = np.clip((visits.days / end_day * PERIOD_COUNT).astype(int), 0, PERIOD_COUNT - 1)
    return visits.is_customer * PERIOD_COUNT + periods


def count_repeat_visits(visits: Visits) -> Ints:
    """Return the count of earlier visits other than the user's first, which is at most HISTORY_LENGTH."""
    return np.clip(visits.ranks - 1, 0, HISTORY_LENGTH)

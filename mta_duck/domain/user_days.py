"""The input of `causal`: the days with an order, and counts of all user days."""

from dataclasses import dataclass

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.design import Trials
from mta_duck.stats.distributed_lags import LagDesign


@dataclass(frozen=True)
class DayStates:
    """User days by the user's state. Arrays are (states,)."""

    labels: list[str]
    days: Floats
    ad_days: Floats
    conversions: Floats
    ad_day_conversions: Floats


@dataclass(frozen=True)
class UserDays:
    channels: tuple[str, ...]
    channel_ids: Ints
    design: LagDesign
    amounts: Floats  # (2, converting days): conversions and revenue
    states: DayStates
    by_touch: Trials  # the days without any touch, and those with one

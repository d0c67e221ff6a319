"""Mask known values, to measure how well imputation recovers them (Astapov 2021, Algorithm 3)."""

from dataclasses import dataclass, replace

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.imputation.journeys import UNKNOWN
from mta_duck.stats.imputation.mice_flags import Flags


@dataclass(frozen=True)
class MaskingScheme:
    blocker_share: float
    is_blocked: Bools  # (channels,)
    broken_share: float  # of all touches or flags, at random

    def draw_mask(self, users: Ints, channels: Ints, rng: np.random.Generator) -> Bools:
        """Return which entries are masked, given each one's user and channel. The arrays broadcast together."""
        is_blocker = rng.random(int(users.max()) + 1) < self.blocker_share
        is_blocked = is_blocker[users] & self.is_blocked[channels]
        return is_blocked | (rng.random(is_blocked.shape) < self.broken_share)


def build_flags(touches: Ragged, counts: Floats, channel_count: int) -> Flags:
    """Return each path's flags for the first `channel_count` channels, with its log length as a predictor."""
    values, is_included = np.zeros((len(touches), channel_count), np.int8), touches.values < channel_count
    values[touches.rows[is_included], touches.values[is_included]] = 1
    return Flags(values, np.log(touches.lengths)[:, None], counts)


def mask_flags(flags: Flags, masking: MaskingScheme, rng: np.random.Generator) -> Flags:
    """Mask `flags`, one row for each user. A blocker's flags are masked whether they are 1 or 0."""
    users, channels = np.arange(len(flags.values))[:, None], np.arange(flags.values.shape[1])
    return replace(flags, values=np.where(masking.draw_mask(users, channels, rng), np.int8(UNKNOWN), flags.values))

"""The rows of mta_channel_profiles as arrays."""

from dataclasses import dataclass

import numpy as np

from mta_duck.planning.channel_flags import ChannelProfiles
from mta_duck.stats.arrays import Floats, Ints
from mta_duck.warehouse.columns import read_floats, read_integers
from mta_duck.warehouse.table import Table

_COUNTS = ("sampled_touch", "touch", "following", "isolated", "first", "converting")


@dataclass(frozen=True)
class Channels:
    """Arrays that a channel id indexes: the baseline is first, and (unattributed), whose id is -1, is last."""

    ids: Ints
    names: list[str]
    profiles: ChannelProfiles
    spend: Floats
    user_counts: Floats  # of the users with a touch of the channel; 0 for a path table
    end_day: float  # the length of the data; 0 for a path table

    def __len__(self) -> int:
        return len(self.ids)


def read_channels(profiles: Table) -> Channels:
    table = profiles.read()
    table = table.take(np.argsort(read_integers(table, "channel_id") % len(table)))
    return Channels(
        read_integers(table, "channel_id"),
        table["channel"].to_pylist(),
        ChannelProfiles(
            **{f"{name}_counts": read_floats(table, f"{name}_count") for name in _COUNTS},
            mean_age_days=read_floats(table, "mean_age_days"),
            is_marketing=table["channel_type"].to_numpy() == "known",
        ),
        read_floats(table, "spend"),
        read_floats(table, "user_count"),
        table["end_day"][0].as_py() or 0.0,
    )

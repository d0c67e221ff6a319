"""Convert simulated activity to the event log that tracking records, in which some touches appear as Direct."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mta_duck.simulate.journeys import simulate_activity
from mta_duck.simulate.shop import Shop
from mta_duck.stats.arrays import Bools, Ints

_START_TIME = np.datetime64("2026-03-01T00:00:00", "us")
_DEVICES = ("mobile", "desktop", "tablet")
_DEVICE_PROBABILITIES = (0.58, 0.36, 0.06)
_DEVICE_BLOCKER_MULTIPLIERS = np.array([0.55, 1.8, 0.55])


def simulate_events(shop: Shop, first_user_index: int, user_count: int) -> tuple[pa.Table, pa.Table]:
    """Return the events of `user_count` users, sorted by time and with a `true_channel` column, and those users."""
    rng = np.random.default_rng([shop.seed, first_user_index])
    is_customer = rng.random(user_count) < shop.customer_share
    device_indices = rng.choice(len(_DEVICES), user_count, p=_DEVICE_PROBABILITIES)
    is_blocker = rng.random(user_count) < shop.blocker_share * _DEVICE_BLOCKER_MULTIPLIERS[device_indices]
    activity = simulate_activity(shop, is_customer, rng)

    time_order = np.argsort(activity.times)
    user_indices, channel_indices = activity.user_indices[time_order], activity.channel_indices[time_order]
    is_conversion = channel_indices < 0
    is_blocked = is_blocker[user_indices] & (shop.get_channel_values("is_blocked")[channel_indices] > 0)
    is_hidden = rng.random(len(user_indices)) < np.where(is_blocked, shop.blocked_rate, shop.lost_rate)
    channel_names = [channel.name for channel in shop.channels]
    recorded_indices = np.where(is_hidden, len(channel_names), channel_indices)
    campaigns = [channel.campaigns for channel in shop.channels]
    landing_pages = [channel.landing_pages for channel in shop.channels]
    user_ids = _generate_ids("u-", first_user_index + np.arange(user_count))
    conversion_ids = _generate_ids("o-", (first_user_index << 8) + np.arange(is_conversion.sum()))
    events = {
        "user_id": user_ids.take(user_indices),
        "timestamp": _START_TIME + activity.times[time_order].astype("timedelta64[s]"),
        "channel": _take_strings([*channel_names, "Direct"], recorded_indices, is_conversion),
        "campaign": _sample_channel_options(campaigns, channel_indices, is_conversion | is_hidden, rng),
        "landing_page": _sample_channel_options(landing_pages, channel_indices, is_conversion, rng),
        "device": _take_strings(_DEVICES, device_indices[user_indices]),
        "conversion": is_conversion,
        "revenue": pa.array(activity.revenue[time_order], mask=~is_conversion),
        "conversion_id": conversion_ids.take(pa.array(np.cumsum(is_conversion) - 1, mask=~is_conversion)),
        "true_channel": _take_strings(channel_names, channel_indices, is_conversion),
    }
    return pa.table(events), pa.table({"user_id": user_ids, "existing_customer": is_customer})


def _generate_ids(prefix: str, indices: Ints) -> pa.Array:
    """Return unique pseudo-random ids: multiplication by an odd number permutes the integers modulo 2^60."""
    permuted = (indices.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15) % np.uint64(1 << 60)
    return pc.binary_join_element_wise(prefix, pa.array(permuted).cast(pa.string()), "")


def _take_strings(values: Sequence[str], indices: Ints, is_null: Bools | None = None) -> pa.Array:
    return pa.array(values, pa.string()).take(pa.array(indices, mask=is_null))


def _sample_channel_options(
    options_by_channel: Sequence[Sequence[str]], channel_indices: Ints, is_null: Bools, rng: np.random.Generator
) -> pa.Array:
    """Sample one option of each row's channel, skewed to low indices. The result is null if the channel has none."""
    option_counts = np.array([len(options) for options in options_by_channel])
    row_offsets = (np.cumsum(option_counts) - option_counts)[channel_indices]
    row_counts = option_counts[channel_indices]
    indices = row_offsets + (row_counts * rng.random(len(channel_indices)) ** 1.5).astype(int)
    all_options = [option for options in options_by_channel for option in options]
    return _take_strings(all_options, indices, is_null | (row_counts == 0))

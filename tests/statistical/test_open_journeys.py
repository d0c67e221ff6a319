"""A channel that is launched shortly before the end of the data, when most of its journeys are still open."""

import numpy as np
import pandas as pd
import pytest

from mta_duck.storage.database import WORK_SCHEMA, open_database
from tests.support.frames import DAY_ZERO, get_credit

CHANNELS = np.array(["search", "social", "email", "video"])
HAZARDS = np.array([0.10, 0.05, 0.15, 0.15])
END_DAY, LAUNCH_DAY = 60, 54


def simulate_launch(user_count, seed):
    """Return complete journeys, with a noisy-or order after the last touch. `video` starts on LAUNCH_DAY."""
    rng = np.random.default_rng(seed)
    users = np.repeat(np.arange(user_count), rng.geometric(0.5, user_count))
    gaps = pd.Series(0.05 + rng.exponential(3, len(users)))
    days = rng.uniform(-20, END_DAY, user_count)[users] + gaps.groupby(users).cumsum().to_numpy()
    channels = np.where((days > LAUNCH_DAY) & (rng.random(len(days)) < 0.5), 3, rng.integers(3, size=len(days)))
    touches = pd.DataFrame({"user_id": users, "day": days, "channel": CHANNELS[channels], "conversion": 0})
    has_channel = np.zeros((user_count, len(CHANNELS)))
    has_channel[users, channels] = 1
    orders = touches.drop_duplicates("user_id", keep="last")[rng.random(user_count) < -np.expm1(-has_channel @ HAZARDS)]
    events = pd.concat([touches, orders.assign(day=orders.day + 0.01, channel=None, conversion=1)], ignore_index=True)
    events.loc[(events.conversion == 0) & (rng.random(len(events)) < 0.02), "channel"] = None
    return events.assign(timestamp=DAY_ZERO + pd.to_timedelta((events.day * 86400).round(), unit="s"))


def count_ended_failures(events):
    """Return, by whether they have `video`, the non-converting journeys whose last touch is in the data."""
    journeys = events.assign(has_video=events.channel == "video").groupby("user_id")[["day", "conversion", "has_video"]]
    return journeys.max().query("conversion == 0 and 0 <= day < @END_DAY").has_video.value_counts()


def compute_video_credit(events):
    """Return the orders that `video` caused: each order's share of the hazard."""
    buyers = events[events.user_id.isin(events.query("conversion == 1").user_id)]
    hazards = pd.crosstab(buyers.user_id, buyers.channel).clip(upper=1)[CHANNELS] * HAZARDS
    return (hazards.video / hazards.sum(axis=1)).sum()


@pytest.mark.parametrize("lookback_days", [30, 90])  # shorter and longer than the data
@pytest.mark.slow
def test_late_channel_is_not_charged_for_open_journeys(attribute, lookback_days):
    complete = simulate_launch(60_000, seed=0)
    events = complete.query("0 <= day < @END_DAY")
    variants = ["recorded", "dropped", "mice"] if lookback_days == 30 else ["recorded"]
    results = attribute(
        events=events.drop(columns="day"),
        methods=["shapley"],
        lookback_days=lookback_days,
        direct_variant="recorded",
        direct_variants=variants,
        imputations=2,
        mice_cycles=1,
    )
    with open_database(results.database) as connection:
        failures = connection.sql(
            f"""select computed_variant, sum(non_converting_count / draw_count) as total,
                sum(non_converting_count / draw_count) filter (list_contains(channel_set, channel_id)) as video
            from {WORK_SCHEMA}.mta_cohort_counts join {WORK_SCHEMA}.mta_draw_partitions using (draw_partition)
            join {WORK_SCHEMA}.mta_channels on channel = 'video' group by all"""
        ).df()
    expected = count_ended_failures(complete)
    plain_count = results.cohorts.query("channels.str.contains('video')").eval("journeys - converting_journeys").sum()
    print("video's failures over the truth:", plain_count / expected[True], list(failures.video / expected[True]))
    assert sorted(failures.computed_variant) == sorted(variants)
    assert failures.total.to_numpy() == pytest.approx(expected.sum(), rel=0.01)
    # Imputation adds video to some journeys that `expected` counts without it.
    tolerances = np.where(failures.computed_variant == "mice", 0.1, 0.06)
    assert (abs(failures.video / expected[True] - 1) < tolerances).all()
    assert plain_count > 1.3 * expected[True]
    assert get_credit(results, "shapley")["video"] == pytest.approx(compute_video_credit(events), rel=0.08)
    assert results.cohorts.journeys.sum() == len(results.journeys)

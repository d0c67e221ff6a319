"""Inputs whose size changes how they are processed."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.timing import MTA_DUCK_COMMAND, time_command
from mta_duck import Results
from tests.support.frames import get_credit, get_diagnostic_counts, get_time

CHANNELS = np.array(["A", "B", "C"])


def build_bot_events(user_id, is_order):
    indexes = np.arange(len(is_order))
    timestamps, channels = get_time() + pd.to_timedelta(indexes, "s"), np.where(is_order, None, CHANNELS[indexes % 3])
    return pd.DataFrame({"user_id": user_id, "timestamp": timestamps, "channel": channels, "conversion": is_order})


def test_users_with_200000_events_run_in_bounded_memory(tmp_path):
    """One float for each pair of a bot's touches and orders would take 3.2 GB."""
    indexes = np.arange(200_000)
    bots = build_bot_events("orders last", indexes >= 198_000), build_bot_events("orders often", indexes % 100 == 99)
    pd.concat(bots).to_parquet(tmp_path / "events.parquet", index=False)
    options = [
        "--events",
        tmp_path / "events.parquet",
        "--out",
        tmp_path,
        "--set",
        "bootstrap=20",
        "--set",
        "threads=2",
    ]
    assert time_command([*MTA_DUCK_COMMAND, "run", *options, "--set", "bags=50", "--no-report"]).gigabytes < 1.5

    results = Results(tmp_path)
    assert results.attribution.groupby("method")["conversions"].sum().to_numpy() == pytest.approx(4000)
    assert get_diagnostic_counts(results)["journeys_capped"] == 1


@pytest.mark.slow
def test_journeys_that_are_built_in_several_batches(attribute):
    """A batch has a million steps. User n has three touches that start at channel n % 3, and orders if n % 5 == 0."""
    users, positions = np.divmod(np.arange(1_050_000), 3)
    events = pd.DataFrame(
        {
            "user_id": users,
            "timestamp": get_time() + pd.to_timedelta(positions, "D"),
            "channel": CHANNELS[(users + positions) % 3],
            "revenue": (positions == 2) * (users % 5 == 0) * 1.0,
        }
    )
    anonymous_order = pd.DataFrame({"user_id": pd.array([None], "Int64"), "timestamp": get_time(), "revenue": 1.0})
    results = attribute(events=pd.concat([events, anonymous_order]), methods=["first_touch"])
    buyers = np.arange(0, 350_000, 5)
    expected = dict(zip(CHANNELS, np.bincount(buyers % 3), strict=True)) | {"(unattributed)": 1}
    assert get_credit(results, "first_touch") == expected
    assert results.run["journeys"].tolist() == [350_001]

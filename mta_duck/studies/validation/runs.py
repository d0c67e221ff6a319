"""Run one world through the pipeline, and again with lift tests on the channels that the first run ranks first."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from mta_duck.config.settings import Settings
from mta_duck.execution.pipeline import build_database
from mta_duck.simulate.worlds.click_log import DAY_COUNT, DIRECT, ORDER, START_TIMESTAMP, ClickLog
from mta_duck.simulate.worlds.lift_tests import simulate_lift_test
from mta_duck.simulate.worlds.registry import Family, simulate_world
from mta_duck.storage.database import DATABASE_NAME
from mta_duck.storage.results import Results

TEST_COUNT = 3
TESTED_METHOD = f"consensus with {TEST_COUNT} tests"


def attribute_world(
    family: Family, seed: int, user_count: int, settings: Settings, scratch: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the credit by method and marketing channel, beside the truth, and the evidence by marketing channel."""
    log = simulate_world(family.name, user_count, seed)
    channels = pd.DataFrame({"channel": log.channel_names, "true_conversions": log.true_conversions})
    inputs = {"events": log.to_events(), "spend": channels[["channel"]].assign(spend=log.spend)[log.spend > 0]}
    channels = channels[channels["channel"] != DIRECT]
    attribution, evidence = _run_pipeline(inputs, settings, scratch)

    evidence = channels[["channel"]].merge(evidence, "left")
    is_tested = (evidence["test_priority"].astype(float) <= TEST_COUNT) & family.has_true_shares
    experiments = _simulate_experiments(log, list(evidence.loc[is_tested, "channel"]), seed)
    if len(experiments):
        consensus_settings = settings.model_copy(update={"methods": ["consensus"]})
        tested, _ = _run_pipeline(inputs | {"experiments": experiments}, consensus_settings, scratch)
        attribution = pd.concat([attribution, tested[tested["method"] == "consensus"].assign(method=TESTED_METHOD)])

    world = pd.DataFrame({"family": [family.name], "seed": seed})
    grid = world.merge(attribution[["method"]].drop_duplicates(), "cross").merge(channels, "cross")
    credit = grid.merge(attribution, "left").fillna({"conversions": 0})
    evidence = world.merge(evidence, "cross").merge(experiments.drop(columns=["start_date", "end_date"]), "left")
    return (
        credit.assign(order_count=np.count_nonzero(log.channels == ORDER)),
        evidence.assign(is_intent=evidence["channel"].isin(family.intent_channels)),
    )


def _run_pipeline(
    inputs: dict[str, pd.DataFrame], settings: Settings, scratch: Path
) -> tuple[pd.DataFrame, pd.DataFrame]:
    with tempfile.TemporaryDirectory(dir=scratch) as directory:
        build_database(Path(directory) / DATABASE_NAME, inputs, settings)
        results = Results(directory)
        return (
            results.attribution[["method", "channel", "conversions", "share_low", "share_high"]],
            results.channel_evidence[["channel", "evidence", "verdict", "test_priority", "is_judgeable"]],
        )


def _simulate_experiments(log: ClickLog, channels: list[str], seed: int) -> pd.DataFrame:
    """Return an experiments input with one test of each of `channels`, over the whole log."""
    results = [
        simulate_lift_test(log, index, np.random.default_rng([seed, index, len(log.users)]))
        for index in map(log.channel_names.index, channels)
    ]
    start_date, end_date = START_TIMESTAMP.astype("datetime64[D]") + np.array([0, DAY_COUNT - 1], "timedelta64[D]")
    return pd.DataFrame(results, columns=["incremental_conversions", "standard_error"], dtype=float).assign(
        channel=pd.Series(channels, dtype=str), start_date=str(start_date), end_date=str(end_date)
    )

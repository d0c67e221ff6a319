"""Run the same simulated events on DuckDB and Spark, and print times, shuffle volume and work table sizes."""

import argparse
import contextlib
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

import mta_duck
from mta_duck.config.settings import Settings
from mta_duck.execution.spark import catalog, memory
from mta_duck.execution.spark.session import open_session
from mta_duck.simulate import Shop, demo, write_events

EVENTS_PER_USER = 2.93
COUNT_TABLES = ("recorded_paths", "imputed_paths", "cohort_counts", "transition_counts", "fits")
EVENT_TABLES = ("timeline", "journey_paths")


def run_on_duckdb(events: Path, settings: dict[str, Any]) -> pd.DataFrame:
    started_at = time.perf_counter()
    results = mta_duck.run(events=events, out=events.with_name("duckdb"), report=False, **settings)
    print(f"DuckDB: {time.perf_counter() - started_at:,.1f} s")
    return results.attribution_variants


def run_on_spark(events: Path, settings: dict[str, Any], master: str | None) -> pd.DataFrame:
    settings = settings | {"engine": "spark", "master": master}
    started_at = time.perf_counter()
    with (
        contextlib.chdir(events.parent),
        open_session(Settings.parse(settings), events.with_name("spark.log")) as spark,
    ):
        stage_starts, peak_bytes_by_stage = {"Starting Java": (started_at, 0)}, {}

        def record_stage(stage: str, *_: int) -> None:
            if stage not in stage_starts:
                stage_starts[stage] = time.perf_counter(), get_shuffle_bytes(spark)
                peak_bytes_by_stage[stage] = get_peak_rss_bytes()

        results = mta_duck.run(events=events, out="spark", report=False, progress=record_stage, **settings)
        record_stage("")
        ended_at, total_bytes = stage_starts[""]
        seconds = ended_at - started_at
        print(f"Spark on {spark.sparkContext.master}: {seconds:,.1f} s, {total_bytes / 1e6:,.0f} MB shuffled")
        for (stage, (start_time, start_bytes)), (_, (end_time, end_bytes)) in pairwise(stage_starts.items()):
            print(f"  {stage:26}{end_time - start_time:8,.1f} s{(end_bytes - start_bytes) / 1e6:10,.0f} MB")
        print_table_sizes(spark, peak_bytes_by_stage["Building journeys"])
    return results.attribution_variants


def get_shuffle_bytes(spark: Any) -> int:
    executors = spark.sparkContext._jsc.sc().statusStore().executorList(False)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))


def print_table_sizes(spark: Any, bytes_before_paths: int) -> None:
    [(schema,)] = spark.sql(f"show schemas like 'mta_run_*{catalog.WORK_SCHEMA_SUFFIX}'").collect()
    directory = Path("spark-warehouse", f"{schema}.db")

    def get_parquet_megabytes(root: Path) -> float:
        return sum(file.stat().st_size for file in root.rglob("*.parquet")) / 1e6

    print(f"Work tables: {get_parquet_megabytes(directory):,.0f} MB of Parquet")
    for name in (f"mta_{name}" for name in (*EVENT_TABLES, *COUNT_TABLES)):
        row_count = spark.table(f"{schema}.{name}").count()
        print(f"  {name:26}{row_count:12,} rows{get_parquet_megabytes(directory / name):10,.1f} MB")
    _, estimated_bytes = memory.estimate_path_memory(
        spark.table(f"{schema}.mta_recorded_paths"), spark.table(f"{schema}.mta_variants")
    )
    growth_bytes = get_peak_rss_bytes() - bytes_before_paths
    print(f"Python's peak memory grew by {growth_bytes / 1e6:,.0f} MB; estimated: {estimated_bytes / 1e6:,.0f} MB.")


def get_peak_rss_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def call_in_subprocess(function: Any, *arguments: Any) -> Any:
    """Call `function` in a new process, so that each engine's import time and peak memory are measured separately."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=float, default=30e6)
    parser.add_argument("--master", help="default: local[*]")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        events = Path(directory, "events.parquet")
        call_in_subprocess(write_events, Shop(user_count=round(arguments.events / EVENTS_PER_USER)), events)
        print(f"{pq.read_metadata(events).num_rows:,} events, {events.stat().st_size / 1e6:,.0f} MB", flush=True)
        expected = call_in_subprocess(run_on_duckdb, events, demo.SETTINGS)
        actual = call_in_subprocess(run_on_spark, events, demo.SETTINGS, arguments.master)
    actual, expected = (
        table.set_index(["direct_variant", "method", "channel"]).sort_index() for table in (actual, expected)
    )
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-9, atol=1e-9)
    print(f"The {len(actual):,} rows of mta_attribution_variants agree to 1e-9.")


if __name__ == "__main__":
    main()

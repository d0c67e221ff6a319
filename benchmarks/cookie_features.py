"""Fragments and Table 4's features for simulated clicks: the study's dbt models against vectorised pandas.

Both sides start from the same Parquet files and build whole sessions and all three intensities. Each runs in a process
of its own, whose peak memory is reported. The dbt side's time includes checking the input and starting dbt.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.cookie_features_pandas import compute_features_by_intensity


def simulate_inputs(directory: Path, target_click_count: int) -> int:
    """Match YooChoose: 3.57 clicks a session, dwell times with its quartiles, 52,739 items, and half a year."""
    rng = np.random.default_rng(0)
    lengths = rng.geometric(1 / 3.57, round(target_click_count / 3.57))
    session = np.repeat(np.arange(len(lengths)), lengths)
    first_click_index = (np.cumsum(lengths) - lengths)[session]
    elapsed = np.cumsum(rng.lognormal(np.log(58_400), 1.17, len(session)).astype(np.int64))
    started = np.datetime64("2014-04-01", "ms") + rng.integers(0, 183 * 86_400_000, len(lengths))
    times = started[session] + (elapsed - elapsed[first_click_index])
    # A third of the clicks repeat an earlier item of the session.
    click_index = np.arange(len(session))
    items = (52_739 * rng.random(len(session)) ** 4).astype(np.int32)
    items = items[
        np.where(rng.random(len(session)) < 1 / 3, rng.integers(first_click_index, click_index + 1), click_index)
    ]
    categories = np.where(rng.random(len(session)) < 0.3, 0, (340 * rng.random(52_739) ** 6).astype(np.int32)[items])

    ids = {"session_id": session, "item_id": 214_500_000 + items, "category": categories}
    clicks = pa.table({name: pa.array(values).cast(pa.string()) for name, values in ids.items()} | {"timestamp": times})
    pq.write_table(clicks, directory / "clicks.parquet", row_group_size=2**17)
    is_bought = rng.random(len(session)) < 0.017
    buys = {"session_id": clicks["session_id"].filter(is_bought), "timestamp": times[is_bought] + 300_000}
    pq.write_table(pa.table(buys), directory / "buys.parquet")
    return len(clicks)


def sum_features_with_dbt(directory: Path, memory_limit: str) -> pd.DataFrame:
    """Return the sum of every feature, for each intensity."""
    from mta_duck.studies.cookie_deletion import StudySettings, dbt_models
    from mta_duck.studies.request import Request

    scratch_directory = directory / "scratch"
    scratch_directory.mkdir()
    files = {name: directory / f"{name}.parquet" for name in ("clicks", "buys")}
    request = Request(files, StudySettings.parse({"memory_limit": memory_limit}), scratch_directory, scratch_directory)
    dbt_models.build_models(request, dbt_models.prepare_inputs(request), select="+mta_cookie_features")
    with dbt_models.open_study_database(request) as connection:
        dense = connection.sql("""
            select intensity, count(*) as fragments,
                sum(columns(* exclude (intensity, session_key, fragment_id, popular_items, popular_categories)))
            from mta_cookie_features group by intensity
        """).df()
        entries = connection.sql("""
            select intensity, sum(rank * clicks) as ranked_clicks, sum(seconds) as popular_seconds
            from (
                select intensity, unnest(popular_items, recursive := true) from mta_cookie_features
                union all
                select intensity, unnest(popular_categories, recursive := true) from mta_cookie_features
            )
            group by intensity
        """).df()
    return dense.merge(entries).set_index("intensity")


def sum_features_with_pandas(directory: Path) -> pd.DataFrame:
    totals = {}
    for intensity, rows, entries in compute_features_by_intensity(
        directory / "clicks.parquet", directory / "buys.parquet"
    ):
        totals[intensity] = {
            "fragments": len(rows),
            **{name: column.to_numpy().sum(dtype=float) for name, column in rows.items()},
            "ranked_clicks": entries["rank"] @ entries["clicks"],
            "popular_seconds": entries["seconds"].sum(),
        }
        del rows, entries
    return pd.DataFrame(totals).T


def _measure_call(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float, float]:
    started = time.perf_counter()
    result = function(*arguments)
    usages = [resource.getrusage(scope) for scope in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu_seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return result, time.perf_counter() - started, cpu_seconds, sum(usage.ru_maxrss for usage in usages) * 1024 / 1e9


def run_in_subprocess(name: str, function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        result, seconds, cpu_seconds, gigabytes = process.submit(_measure_call, function, *arguments).result()
    print(f"{name:10} {seconds:7.1f} s   {cpu_seconds:7.1f} s of CPU   {gigabytes:5.2f} GB at peak", flush=True)
    return result, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=33_000_000)
    parser.add_argument("--memory-limit", default="4GB", help="DuckDB's share of the memory")
    parser.add_argument("--no-pandas", action="store_true", help="for sizes that exceed the memory with pandas")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        click_count, _ = run_in_subprocess("simulation", simulate_inputs, directory, options.clicks)
        dbt_totals, dbt_seconds = run_in_subprocess("dbt", sum_features_with_dbt, directory, options.memory_limit)
        print(f"{click_count:,} clicks became {dbt_totals['fragments'].sum():,} whole sessions and fragments.")
        if not options.no_pandas:
            pandas_totals, pandas_seconds = run_in_subprocess("pandas", sum_features_with_pandas, directory)
            # Cosines and sines in single precision sum to nearly 0, so the tolerance is one rounding error per row.
            tolerance = 1e-6 * (pandas_totals.abs().add(pandas_totals["fragments"], axis=0))
            is_close = (dbt_totals.loc[pandas_totals.index, pandas_totals.columns] - pandas_totals).abs() <= tolerance
            if not is_close.all(axis=None):
                raise SystemExit(f"The totals differ in {', '.join(pandas_totals.columns[~is_close.all()])}.")
            print(f"All feature totals agree. pandas takes {pandas_seconds / dbt_seconds:.2f} times as long.")


if __name__ == "__main__":
    main()

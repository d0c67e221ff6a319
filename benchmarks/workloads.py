"""The input files of the benchmarks. Each is generated once, and cached in DATA_DIRECTORY."""

from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mta_duck.simulate import Shop
from mta_duck.simulate.files import simulate_batches, write_batches
from mta_duck.storage.quoting import quote_file_list

DATA_DIRECTORY = Path(__file__).parent / "data"
# The peer tools require each conversion to be a flag on a click, and have no direct channel.
_CLICKS_SQL = """
    select
        user_id,
        timestamp,
        if(channel = 'Direct' and true_channel = 'Direct', 'Referral', nullif(channel, 'Direct')) as channel,
        coalesce(lead(conversion) over user_events, false) as conversion,
        coalesce(lead(revenue) over user_events, 0) as revenue
    from events
    window user_events as (partition by user_id order by timestamp)
    qualify not events.conversion
    order by timestamp
"""


def get_clicks_file(
    row_count: int, channel_count: int = 20, mean_touches: float = 3.4, has_unknown: bool = False
) -> Path:
    """Return a log of about `row_count` clicks with string ids. With `has_unknown`, a tenth have a null channel."""
    shop = Shop(
        user_count=int(row_count * 1.02 / mean_touches),
        channel_count=channel_count,
        mean_touches=mean_touches,
        blocker_share=0.4 if has_unknown else 0,
        lost_rate=0.025 if has_unknown else 0,
    )

    def convert_to_clicks(events: pa.Table) -> pa.Table:
        with duckdb.connect() as connection:
            connection.register("events", events)
            return connection.sql(_CLICKS_SQL).to_arrow_table()

    def write_file(file: Path) -> None:
        write_batches((convert_to_clicks(events) for events, _ in simulate_batches(shop)), file)

    suffix = "-unknown" if has_unknown else ""
    return _get_cached_file(f"clicks-{row_count}-{channel_count}-{mean_touches}{suffix}.parquet", write_file)


def get_paths_file(path_count: int, channel_count: int, mean_length: float = 5.5) -> Path:
    """Return a path table of `path_count` distinct paths, whose channel frequencies follow a power law."""

    def write_file(file: Path) -> None:
        rng = np.random.default_rng(channel_count)
        weights, effects = 1 / np.arange(1, channel_count + 1) ** 0.8, rng.uniform(0.005, 0.08, channel_count)
        lengths = rng.geometric(1 / mean_length, 3 * path_count)
        offsets = np.append(0, np.cumsum(lengths))
        channel_indices = rng.choice(channel_count, offsets[-1], p=weights / weights.sum())
        names = pa.array([f"channel_{index}" for index in range(channel_count)]).take(channel_indices)
        journey_counts = 1 + rng.poisson(2, len(lengths))
        conversions = rng.binomial(journey_counts, 1 - np.multiply.reduceat(1 - effects[channel_indices], offsets[:-1]))
        columns = {
            "total_conversions": conversions,
            "total_conversion_value": (conversions * rng.lognormal(4, 0.6, len(lengths))).round(2),
            "total_null": journey_counts - conversions,
        }
        table = pa.table({"path": pc.binary_join(pa.ListArray.from_arrays(offsets, names), " > "), **columns})
        totals = table.group_by("path", use_threads=False).aggregate([(column, "sum") for column in columns])
        paths = totals.rename_columns(table.column_names).slice(0, path_count)
        paths = paths.set_column(2, "total_conversion_value", pc.round(paths[2], 2))
        pyarrow.csv.write_csv(paths, file, pyarrow.csv.WriteOptions(quoting_style="none"))

    return _get_cached_file(f"paths-{path_count}-{channel_count}-{mean_length}.csv", write_file)


def get_converted_file(source: Path, suffix: str, copy_options: str = "", query: str = "from source") -> Path:
    """Return the file or directory that DuckDB's COPY writes from `query`, which reads the Parquet file `source`."""

    def write_file(file: Path) -> None:
        with duckdb.connect() as connection:
            scan = f"read_parquet({quote_file_list([source])}, hive_partitioning = false)"
            connection.execute(f"create view source as from {scan}")
            connection.execute(f"copy ({query}) to $file {copy_options}", {"file": str(file)})

    return _get_cached_file(f"{source.stem}-{suffix}", write_file)


def _get_cached_file(name: str, write_file: Callable[[Path], None]) -> Path:
    file = DATA_DIRECTORY / name
    if not file.exists():
        DATA_DIRECTORY.mkdir(exist_ok=True)
        partial_file = DATA_DIRECTORY / f"part-{name}"
        write_file(partial_file)
        partial_file.rename(file)
    return file

"""Time the reading and validation of inputs: python -m benchmarks.reading [--events N] [--paths N]"""

import argparse
import math
import tempfile
import time
from pathlib import Path

import duckdb

from mta_duck.config.settings import Settings
from mta_duck.inputs import prepare_input

EVENTS = """
    select 'u' || hash(i) % 2000000 as user_id, timestamp '2026-01-01' + to_seconds(i) as timestamp,
        'channel ' || i % 9 as channel, (i % 40 = 0)::integer as conversion,
        case when i % 40 = 0 then i % 9999 / 100 end as revenue
    from range($rows) as numbers(i)
"""
PATHS = """
    select repeat('channel ' || i % 7 || ' > ', 1 + i % 6) || 'channel ' || i % 11 as path, i % 3 as total_conversions,
        hash(i) % 100000 / 1000 as total_conversion_value, i % 11 as total_null
    from range($rows) as numbers(i)
"""
US_DATES = f"select * replace (strftime(timestamp, '%m/%d/%Y %H:%M:%S') as timestamp) from ({EVENTS})"
CASES = [
    ("paths", "paths.csv", PATHS, "total_conversion_value"),
    ("events", "events.parquet", EVENTS, "revenue"),
    ("events", "events.csv", EVENTS, "revenue"),
    ("events", "events_us_dates.csv", US_DATES, "revenue"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--paths", type=int, default=1_800_000)
    row_counts = vars(parser.parse_args())
    settings = Settings.parse({"date_format": "month_first"})
    for name, file, query, role in CASES:
        with tempfile.TemporaryDirectory() as working_directory, duckdb.connect() as connection:
            connection.execute("set enable_progress_bar = false")
            connection.execute(f"create table expected_rows as {query}", {"rows": row_counts[name]})
            connection.execute("copy expected_rows to $file", {"file": (source := str(Path(working_directory) / file))})
            start = time.perf_counter()
            prepared = prepare_input(name, source, settings, connection, working_directory)
            seconds = time.perf_counter() - start
            [(total,)] = connection.sql(f"from {prepared.relation}").sum(prepared.columns[role]).fetchall()
            [(expected,)] = connection.table("expected_rows").sum(role).fetchall()
            if prepared.rows != row_counts[name] or not math.isclose(total, expected):
                raise SystemExit(f"{file}: read {prepared.rows} rows that sum to {total}, not {expected}")
            print(f"{file:20} {prepared.rows:>12,} rows {seconds:6.2f} s")


if __name__ == "__main__":
    main()

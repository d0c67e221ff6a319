"""Time the report: on the demo, and with the demo's paths replaced by many distinct paths."""

import argparse
import tempfile
import time
from pathlib import Path

import mta_duck
from mta_duck.report import write_report
from mta_duck.report.queries import read_run_data
from mta_duck.report.work_tables import RECORDED_PATHS_TABLE
from mta_duck.simulate import demo
from mta_duck.storage.database import DATABASE_NAME, open_database

# A path's steps are the digits of its path_id. One path in four converts, and path 1 has the most conversions.
_REPLACE_PATHS_SQL = f"""
create or replace table {RECORDED_PATHS_TABLE} as
select
    path_id,
    list_transform(string_split(path_id::varchar, ''), lambda digit: digit::int + 1) as touch_codes,
    (path_id % 4 = 1)::double * (1 + 1000 // path_id) as converting_count,
    9::double as non_converting_count,
    converting_count as conversions,
    50 * converting_count as revenue
from range(1, $path_count + 1) as numbers (path_id)
"""


def time_report(name: str, output_directory: Path) -> None:
    report = output_directory / "report.html"
    cpu_start, wall_start = time.process_time(), time.perf_counter()
    write_report(output_directory / DATABASE_NAME, report)
    cpu_seconds, wall_seconds = time.process_time() - cpu_start, time.perf_counter() - wall_start
    print(f"{name}: {wall_seconds:.2f} s, {cpu_seconds:.2f} s of CPU, {report.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paths", type=int, default=1_800_000)
    path_count = parser.parse_args().paths
    with tempfile.TemporaryDirectory() as working_directory:
        output_directory = Path(working_directory) / "out"
        mta_duck.run(
            **demo.write_inputs(Path(working_directory)), settings=demo.SETTINGS, out=output_directory, report=False
        )
        time_report("demo", output_directory)
        with open_database(output_directory / DATABASE_NAME, writable=True) as connection:
            connection.execute(_REPLACE_PATHS_SQL, {"path_count": path_count})
        time_report(f"{path_count:,} distinct paths", output_directory)
        with open_database(output_directory / DATABASE_NAME) as connection:
            top_path = read_run_data(connection).top_paths.iloc[0]
        assert (list(top_path["channel_ids"]), top_path["conversions"]) == ([2], 1001)


if __name__ == "__main__":
    main()

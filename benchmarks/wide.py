"""Time each method, reader, interface and shape at two sizes: python -m benchmarks.wide [KEYWORD ...] [--rows N]"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.timing import DBT_COMMAND, MTA_DUCK_COMMAND, Timing, time_command
from benchmarks.workloads import DATA_DIRECTORY, get_clicks_file, get_converted_file, get_paths_file

FIVE_USERS_SQL = "select * replace ('bot' || hash(user_id) % 5 as user_id) from source"
RAW_SOURCES_SQL = """
    select
        * exclude (channel),
        'https://shop.example/p/' || hash(timestamp) % 500 || '?utm_source=s' || hash(channel) % 20
            || '&utm_medium=' || ['cpc', 'email', 'referral'][cast(1 + hash(channel) % 3 as int)]
            || '&id=' || user_id as landing_page,
        'https://www.google.com/' as referrer
    from source
"""
PARTITIONED_SQL = "select *, hash(timestamp) % 500 as part from source"


def build_cases(row_count: int, output_directory: Path) -> dict[str, Callable[[], Timing]]:
    """Return a function for each case name, so that an input is generated only if its case runs."""

    def time_run(*arguments: object) -> Timing:
        return time_command([*MTA_DUCK_COMMAND, "run", *arguments, "--out", output_directory])

    def time_methods(methods: str, *arguments: object) -> Timing:
        return time_run("--events", get_clicks_file(row_count), "--methods", methods, *arguments)

    def time_study(name: str, *arguments: object) -> Timing:
        return time_command([*MTA_DUCK_COMMAND, "study", name, *arguments, "--out", output_directory])

    def time_variant(name: str) -> Timing:
        return time_run(
            "--events",
            get_clicks_file(row_count, has_unknown=True),
            "--set",
            f"direct_variant={name}",
            "--set",
            "direct_variants=[]",
        )

    def time_export(file_format: str) -> Timing:
        time_methods("last_touch,markov,shapley")
        return time_command([*MTA_DUCK_COMMAND, "export", "--to", file_format, "--out", output_directory])

    def time_dbt_run() -> Timing:
        arguments = [
            "--vars",
            json.dumps({"mta_events": str(get_clicks_file(row_count))}),
            "--target-path",
            output_directory,
            "--log-path",
            output_directory,
        ]
        return time_command([*DBT_COMMAND, "run", *arguments], MTA_DATABASE=str(output_directory / "mta.duckdb"))

    script = "import sys, mta_duck, pandas; mta_duck.run(events=pandas.read_parquet(sys.argv[1]), out=sys.argv[2])"
    methods = ["linear", "time_decay", "markov", "probabilistic", "logistic", "bagged_logistic", "shapley"]
    return {
        "command line": lambda: time_run("--events", get_clicks_file(row_count)),
        "command line, no report": lambda: time_run("--events", get_clicks_file(row_count), "--no-report"),
        "dbt run": time_dbt_run,
        "Python, from a frame": lambda: time_command(
            [sys.executable, "-c", script, get_clicks_file(row_count), output_directory]
        ),
        **{f"method {method}": lambda method=method: time_methods(method) for method in methods},
        **{
            f"method markov, order {order}": lambda order=order: time_methods(
                "markov", "--set", f"markov_order={order}"
            )
            for order in (4, "auto")
        },
        **{f"variant {name}": lambda name=name: time_variant(name) for name in ("dropped", "mice", "imputed")},
        "shape: 40 touches a journey": lambda: time_run("--events", get_clicks_file(row_count, mean_touches=40)),
        "shape: five users": lambda: time_run(
            "--events", get_converted_file(get_clicks_file(row_count), "bots.parquet", query=FIVE_USERS_SQL)
        ),
        "shape: 500 channels": lambda: time_run("--events", get_clicks_file(row_count, channel_count=500)),
        "shape: path table, a row per 5 events": lambda: time_run("--paths", get_paths_file(row_count // 5, 30)),
        "reader: gzipped CSV": lambda: time_run(
            "--events", get_converted_file(get_clicks_file(row_count), "events.csv.gz")
        ),
        "reader: JSON Lines": lambda: time_run(
            "--events", get_converted_file(get_clicks_file(row_count), "events.jsonl", "(format json)")
        ),
        "reader: 500 files": lambda: time_run(
            "--events",
            get_converted_file(get_clicks_file(row_count), "parts", "(format csv, partition_by part)", PARTITIONED_SQL)
            / "*/*.csv",
        ),
        "reader: raw sources": lambda: time_run(
            "--events", get_converted_file(get_clicks_file(row_count), "raw.parquet", query=RAW_SOURCES_SQL)
        ),
        "export to Parquet": lambda: time_export("parquet"),
        "export to CSV": lambda: time_export("csv"),
        "study stability": lambda: time_study("stability", "--events", get_clicks_file(row_count)),
        "study direct-traffic": lambda: time_study("direct-traffic", "--events", get_clicks_file(row_count)),
        "study cookie-deletion": lambda: time_study("cookie-deletion", "--events", get_clicks_file(row_count)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("keywords", nargs="*", metavar="KEYWORD", help="run only the cases whose name contains one")
    parser.add_argument("--rows", type=int, default=2_000_000, help="the larger size; the smaller is a tenth of it")
    arguments = parser.parse_args()
    DATA_DIRECTORY.mkdir(exist_ok=True)
    for name in build_cases(0, DATA_DIRECTORY):
        if not arguments.keywords or any(keyword in name for keyword in arguments.keywords):
            timings = []
            for row_count in (arguments.rows // 10, arguments.rows):
                with tempfile.TemporaryDirectory(dir=DATA_DIRECTORY) as output_directory:
                    timings.append(build_cases(row_count, Path(output_directory))[name]())
            print(f"| {name} | {timings[0].seconds:.1f} s | {timings[1]} |", flush=True)


if __name__ == "__main__":
    main()

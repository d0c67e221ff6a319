"""Compare mta-duck with peer tools, as processes on the same files: python -m benchmarks [CASE ...] [--scale X]"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.timing import DBT_COMMAND, MTA_DUCK_COMMAND, Timing, time_command
from benchmarks.workloads import DATA_DIRECTORY, get_clicks_file, get_paths_file
from mta_duck import Results

PEERS_DIRECTORY = Path(__file__).parent / "peers"
# The peers compute no intervals and write no report.
PEER_PARITY_OPTIONS = ["--set", "bootstrap=0", "--no-report"]
# DP6 has no lookback window, so lookback_days exceeds the period of the data.
DP6_OPTIONS = [
    *("--methods", "first_touch,last_touch,linear,position_based,time_decay,markov,shapley"),
    *PEER_PARITY_OPTIONS,
    *("--set", "lookback_days=365"),
]
CHANNELATTRIBUTION_OPTIONS = ["--methods", "first_touch,last_touch,linear,markov", *PEER_PARITY_OPTIONS]
PEER_TIME_BUDGET_SECONDS = 180  # no further round starts once a peer's total time reaches this


class BenchmarkRunner:
    def __init__(self, working_directory: Path, scale: float, repeat_count: int) -> None:
        self.working_directory, self.scale, self.repeat_count = working_directory, scale, repeat_count
        self._time_mta_duck_cached = cache(self._time_mta_duck)

    def compare_events(self) -> None:
        file = get_clicks_file(int(10e6 * self.scale))
        self._compare_time_and_credit(
            "10M events, seven methods", ("--events", file, *DP6_OPTIONS), ("run_dp6.py", file)
        )

    def compare_markov(self, path_count: float, channel_count: int, order: int) -> None:
        file = get_paths_file(int(path_count * self.scale), channel_count)
        self._compare_time_and_credit(
            f"{path_count / 1e6:g}M paths, {channel_count} channels, order {order}",
            ("--paths", file, *CHANNELATTRIBUTION_OPTIONS, "--set", f"markov_order={order}"),
            ("run_channelattribution.py", file, order),
        )

    def compare_defaults(self) -> None:
        file = get_clicks_file(int(10e6 * self.scale))
        self._time_interleaved(
            "10M events, full defaults against DP6's seven", ("--events", file), ("run_dp6.py", file)
        )

    def compare_unknown_touches(self) -> None:
        files = (get_clicks_file(int(10e6 * self.scale), has_unknown=has_unknown) for has_unknown in (True, False))
        timing, baseline = (self._time_mta_duck_cached("--events", file)[0] for file in files)
        _print_comparison("10M events, a tenth unknown, full defaults", timing, "none unknown", baseline)

    def compare_large_input(self) -> None:
        small_file, large_file = (get_clicks_file(int(row_count * self.scale)) for row_count in (10e6, 100e6))
        timing, _ = self._time_mta_duck(
            "--events", large_file, *DP6_OPTIONS, "--set", "memory_limit=4GB", repeat_count=1
        )
        baseline, _ = self._time_mta_duck_cached("--events", small_file, *DP6_OPTIONS)
        _print_comparison("100M events, memory_limit=4GB", timing, "10M", baseline)

    def compare_small_input(self) -> None:
        if "MTA_REFERENCE_DATA" not in os.environ:
            print("Data.csv: skipped, as MTA_REFERENCE_DATA is not set")
            return
        project = self.working_directory / "one_model"
        (project / "models").mkdir(parents=True)
        (project / "models/one.sql").write_text("select 1 as one")
        (project / "dbt_project.yml").write_text(
            "{name: one, profile: one, flags: {send_anonymous_usage_stats: false}}"
        )
        (project / "profiles.yml").write_text("one: {target: a, outputs: {a: {type: duckdb, path: one.duckdb}}}")
        file = Path(os.environ["MTA_REFERENCE_DATA"]).resolve() / "data/channelattribution/Data.csv"
        timing, _ = self._time_mta_duck_cached("--paths", file)
        baseline = time_command([*DBT_COMMAND, "run"], repeat_count=3, cwd=project)
        _print_comparison("Data.csv, full defaults", timing, "one-model dbt run", baseline)

    def _compare_time_and_credit(self, title: str, arguments: tuple, peer_arguments: tuple) -> None:
        credit, peer_credit = self._time_interleaved(title, arguments, peer_arguments)
        distances = (credit / credit.sum()).sub(peer_credit / peer_credit.sum(), fill_value=0).abs().sum() / 2
        print(
            "  total variation distance from the peer's shares:",
            ", ".join(f"{method} {distance:.2%}" for method, distance in distances.items()),
        )
        if distances[["first_touch", "last_touch", "linear"]].max() > 1e-4:
            raise SystemExit(
                "The shares of first_touch, last_touch or linear differ from the peer's by more than 1e-4."
            )

    def _time_interleaved(
        self, title: str, arguments: tuple, peer_arguments: tuple
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Alternate the tools, to cancel drift in machine speed. Print the median round, and return their credit."""
        rounds: list[tuple[Timing, Timing]] = []
        while len(rounds) < self.repeat_count and sum(peer.seconds for _, peer in rounds) < PEER_TIME_BUDGET_SECONDS:
            timing, credit = self._time_mta_duck(*arguments, repeat_count=1)
            peer_timing, peer_credit = self._time_peer(*peer_arguments)
            rounds.append((timing, peer_timing))
        speedups = [peer_timing.seconds / timing.seconds for timing, peer_timing in rounds]
        timing, peer_timing = rounds[speedups.index(statistics.median_low(speedups))]
        _print_comparison(title, timing, "peer", peer_timing)
        print("  each round:", ", ".join(f"{speedup:.1f}x" for speedup in speedups))
        return credit, peer_credit

    def _time_mta_duck(self, *arguments: object, repeat_count: int | None = None) -> tuple[Timing, pd.DataFrame]:
        timings = []
        for _ in range(repeat_count or self.repeat_count):
            with tempfile.TemporaryDirectory(dir=self.working_directory) as output_directory:
                timings.append(time_command([*MTA_DUCK_COMMAND, "run", *arguments, "--out", output_directory]))
                attribution = Results(output_directory).attribution
        credit = attribution.pivot(index="channel", columns="method", values="conversions")
        return sorted(timings)[len(timings) // 2], credit

    def _time_peer(self, script: str, input_file: Path, *arguments: object) -> tuple[Timing, pd.DataFrame]:
        output_file = self.working_directory / "peer.csv"
        timing = time_command([_install_peers(), PEERS_DIRECTORY / script, input_file, output_file, *arguments])
        return timing, pd.read_csv(output_file, index_col="channel")


CASES = {
    "events": BenchmarkRunner.compare_events,
    "channels": lambda runner: runner.compare_markov(1.8e6, channel_count=200, order=2),
    "order3": lambda runner: runner.compare_markov(1.4e6, channel_count=30, order=3),
    "order1": lambda runner: runner.compare_markov(1.4e6, channel_count=30, order=1),
    "defaults": BenchmarkRunner.compare_defaults,
    "unknown": BenchmarkRunner.compare_unknown_touches,
    "large": BenchmarkRunner.compare_large_input,
    "small": BenchmarkRunner.compare_small_input,
}


def _print_comparison(title: str, timing: Timing, baseline_name: str, baseline: Timing) -> None:
    time_ratio, memory_ratio = timing.seconds / baseline.seconds, timing.gigabytes / baseline.gigabytes
    print(
        f"{title}: {timing}; {baseline_name}: {baseline}; "
        f"{time_ratio:.2f} of its time ({1 / time_ratio:.1f}x), {memory_ratio:.2f} of its memory",
        flush=True,
    )


@cache
def _install_peers() -> Path:
    """Install the peers in a separate virtual environment, and return its interpreter."""
    environment = DATA_DIRECTORY / "peers"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    python, requirements = environment / "bin/python", PEERS_DIRECTORY / "requirements.txt"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--requirement", requirements], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=CASES, metavar="CASE", help="any of %(choices)s; default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every input size")
    parser.add_argument("--repeats", type=int, default=3, help="the number of rounds, of which the median is shown")
    arguments = parser.parse_args()
    DATA_DIRECTORY.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=DATA_DIRECTORY) as working_directory:
        time_command([*MTA_DUCK_COMMAND, "demo", "--out", Path(working_directory) / "warm-up"])
        runner = BenchmarkRunner(Path(working_directory), arguments.scale, arguments.repeats)
        for case in arguments.cases or CASES:
            CASES[case](runner)


if __name__ == "__main__":
    main()

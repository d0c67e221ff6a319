"""MICE on the thesis's task (10 imputations, 5 cycles), on counts and, with --r, in R's mice on the same rows."""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mta_duck.stats.imputation.journeys import UNKNOWN
from mta_duck.stats.imputation.mice_flags import Flags, impute_flags
from tests.support.hidden_flags import build_masked_flags, compute_flag_errors
from tests.support.hidden_traffic import CHANNELS, Users, load_thesis_users


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=88_387)
    parser.add_argument("--seeds", type=int, default=20, help="maskings for our errors; R gets the first")
    parser.add_argument("--r", action="store_true", help="needs Rscript with the package mice")
    options = parser.parse_args()
    all_users = load_thesis_users(Path(os.environ["MTA_REFERENCE_DATA"]))
    rows = np.sort(np.random.default_rng(0).permutation(len(all_users.is_converting))[: options.users])
    users = Users(all_users.touches.take(rows), all_users.is_converting[rows])

    runs = []
    for seed in range(options.seeds):
        complete, hidden = build_masked_flags(users, seed)
        started = time.perf_counter()
        completed, _ = impute_flags(hidden, 10, 5, np.random.default_rng(seed))
        runs.append(
            [
                time.perf_counter() - started,
                *compute_flag_errors(complete, completed),
                *compute_flag_errors(complete, [hidden]),
            ]
        )
    seconds, user_errors, score_errors, zero_users, zero_scores = np.transpose(runs)
    print(f"{len(rows):,} users, {options.seeds} maskings")
    print(f"ours:  {np.median(seconds):.2f} s; users off by at most {user_errors.max():.2%};", end=" ")
    print(f"scores by {score_errors.mean():.2%} ({score_errors.min():.2%} to {score_errors.max():.2%})")
    print(f"zeros: users off by {zero_users.mean():.2%}; scores by {zero_scores.mean():.2%}")

    if options.r:
        complete, hidden = build_masked_flags(users, 0)
        r_seconds, completed = impute_in_r(hidden)
        r_users, r_scores = compute_flag_errors(complete, completed)
        print(f"R:     {r_seconds:.1f} s, {r_seconds / np.median(seconds):.0f} times as long;", end=" ")
        print(f"users off by {r_users:.2%} (ours {user_errors[0]:.2%});", end=" ")
        print(f"scores by {r_scores:.2%} (ours {score_errors[0]:.2%})")
        assert abs(r_users - user_errors[0]) < 0.01, "the two disagree on the restored users"


def impute_in_r(hidden: Flags) -> tuple[float, list[Flags]]:
    table = pd.DataFrame(hidden.values, columns=CHANNELS).astype("Int8").replace(UNKNOWN, pd.NA)
    table = table.assign(log_length=hidden.predictors[:, 0], is_converting=hidden.counts[:, 0])
    with tempfile.TemporaryDirectory() as directory:
        input_path, imputed = Path(directory, "given.csv"), Path(directory, "imputed.csv")
        table.to_csv(input_path, index=False)
        seconds = subprocess.check_output(["Rscript", Path(__file__).with_suffix(".R"), input_path, imputed])
        draws = pd.read_csv(imputed).groupby(".imp")
    return float(seconds), [replace(hidden, values=draw[list(CHANNELS)].fillna(0).to_numpy()) for _, draw in draws]


if __name__ == "__main__":
    main()

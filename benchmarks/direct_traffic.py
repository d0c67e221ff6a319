"""The credit that each direct variant misallocates once touches are hidden, and how often its intervals cover."""

import argparse
import os
from pathlib import Path

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.imputers import imputed, mice
from tests.support import hidden_traffic as traffic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["thesis", "simulated", "coverage"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--users", type=int, default=88_000, help="in each simulated data set")
    options = parser.parse_args()
    if options.table == "coverage":
        print_coverage(options.users, options.seeds)
        return
    if options.table == "thesis":
        samples = [traffic.load_thesis_users(Path(os.environ["MTA_REFERENCE_DATA"]))] * options.seeds
    else:
        samples = [traffic.simulate_users(options.users, seed) for seed in range(options.seeds)]

    print("| Hidden | `recorded` | `dropped` | `mice` | `imputed` | Worst ratio |\n|---|---|---|---|---|---|")
    for name, scenario in traffic.SCENARIOS.items():
        errors = 100 * np.array([compute_variant_errors(users, scenario, seed) for seed, users in enumerate(samples)])
        cells = " | ".join(f"{markov:.1f} / {linear:.1f}" for markov, linear in errors.mean(axis=0))
        print(f"| {name} | {cells} | {(errors[:, 3] / errors[:, 1]).max():.2f} |", flush=True)


def compute_variant_errors(users: traffic.Users, scenario: traffic.Scenario, seed: int) -> list[np.ndarray]:
    paths = traffic.mask_touches(users, scenario, seed)
    settings = Settings.parse({"seed": seed})
    truth = traffic.compute_true_shares(users)
    shares = [
        traffic.compute_credit_shares(paths.touches, paths.converting_count, paths.non_converting_count),
        traffic.compute_dropped_shares(paths),
    ]
    shares += [traffic.compute_imputed_shares(paths, imputer.impute(paths, settings)) for imputer in (mice, imputed)]
    return [traffic.compute_misallocation(variant_shares, truth) for variant_shares in shares]


def print_coverage(users: int, samples: int) -> None:
    print("| Hidden | `mice` | `imputed` |\n|---|---|---|")
    for name, scenario in list(traffic.SCENARIOS.items())[:5]:
        rates = [traffic.measure_coverage(imputer, scenario, users, samples, {}) for imputer in (mice, imputed)]
        print(f"| {name} | {rates[0]:.0%} | {rates[1]:.0%} |", flush=True)


if __name__ == "__main__":
    main()

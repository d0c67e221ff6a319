"""The coverage of intervals on inputs so large that replicates evaluate only a sample of the cohorts."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.many_channels import draw_cohorts, simulate_dataset
from mta_duck.config.methods import METHODS
from mta_duck.config.settings import Settings
from mta_duck.methods import import_fit_function
from mta_duck.stats.intervals import compute_margins, compute_shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=30)
    parser.add_argument("--journeys", type=int, default=600_000)
    parser.add_argument("--samples", type=int, default=12)
    options = parser.parse_args()
    samples_by_method = {"logistic": [], "shapley": []}
    for seed in range(1, options.samples + 1):
        rng = np.random.default_rng(seed)
        cohorts = draw_cohorts(options.channels, options.journeys, rng)
        dataset = replace(simulate_dataset(options.channels, *cohorts, 200, rng), seed=(seed,))
        for method, samples in samples_by_method.items():
            fit = import_fit_function(METHODS[method].module)(dataset, Settings.parse())
            share = compute_shares(fit.credits[method].conversions)[:, : options.channels]
            samples.append((share[0], compute_margins(share[:1], share[1:] - share[0]).margin))

    for method, samples in samples_by_method.items():
        estimates, widths = np.stack(samples, axis=1)
        # The mean of n samples estimates the population value. Deviations from it are smaller by sqrt(1 - 1/n).
        errors = np.abs(estimates - estimates.mean(axis=0)) / np.sqrt(1 - 1 / options.samples)
        print(f"{method:10} {(errors <= widths).mean():.1%} of {errors.size} intervals cover")


if __name__ == "__main__":
    main()

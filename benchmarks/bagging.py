"""Bagged logistic regression on counts, against statsmodels on one row for each user."""

import argparse
import time

import numpy as np
from statsmodels.discrete.discrete_model import Logit

from benchmarks.thesis_data import read_cohorts
from mta_duck.stats.bagging import compute_linear_part, draw_bags, fit_remainder
from mta_duck.stats.logistic import Penalty, fit_logistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bags", type=int, default=1000)
    count = parser.parse_args().bags
    design, trials = read_cohorts()
    rng = np.random.default_rng(0)

    started = time.perf_counter()
    bags = draw_bags(design, count, 0.5, 0.5, rng)
    plain = fit_logistic(design, trials, Penalty.create_weak_prior(design))
    linear = compute_linear_part(bags, plain)
    on_counts = linear.coefficients + fit_remainder(bags, trials, linear, count, rng)
    counts_seconds = time.perf_counter() - started

    users = np.concatenate([trials.converting_count, trials.non_converting_count]).astype(int)
    rows = np.repeat(np.tile(design.matrix, (2, 1)), users, axis=0)
    converts = np.repeat([1.0] * len(design) + [0.0] * len(design), users)
    started = time.perf_counter()
    fits = []
    for terms in bags.terms:
        sample = rng.choice(len(rows), len(rows) // 2, replace=False)
        model = Logit(converts[sample], rows[np.ix_(sample, terms)], check_rank=False)
        fits.append(model.fit(disp=False, skip_hessian=True, warn_convergence=False).params)
    on_rows = bags.average_coefficients(np.array(fits))
    rows_seconds = time.perf_counter() - started

    # Without a prior, the rarest channels separate the outcome in some bags and their means on rows are arbitrary.
    is_common = trials.journeys @ design.matrix > 1000
    gap = (np.abs(on_counts - on_rows) / plain.std_errors)[is_common].max()
    assert gap < 10 / np.sqrt(count), gap
    print(f"{count:,} bags of {len(rows):,} users, every bag fitted")
    print(f"on counts {counts_seconds:.3f} s, on rows {rows_seconds:.1f} s: {rows_seconds / counts_seconds:.0f} times")
    print(f"largest difference for a channel with over 1,000 users: {gap:.2f} standard errors")


if __name__ == "__main__":
    main()

"""The cohort methods on a table with hundreds of channels and a million distinct cohorts."""

import argparse
import resource
import time

import numpy as np
from scipy import sparse

from mta_duck.config.methods import METHODS, Grain
from mta_duck.config.settings import Settings
from mta_duck.domain.dataset import Cohorts, ConvertingPaths, Dataset
from mta_duck.methods import import_fit_function
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.grouping import group_equal_rows
from mta_duck.stats.resampling import Outcomes

COHORT_METHODS = [name for name, entry in METHODS.items() if entry.grain is Grain.COHORT and entry.module != "markov"]


def draw_cohorts(channels: int, size: int, rng: np.random.Generator) -> tuple[Ragged, np.ndarray]:
    """Draw `size` journeys, and return their cohorts and each cohort's count. Cohorts average six channels."""
    reach, touches = 1 / np.arange(3, channels + 3), 1 + rng.poisson(5 if channels > 30 else 8, size)
    sampled = rng.choice(channels, touches.sum(), p=reach / reach.sum())
    membership = sparse.csr_array(Ragged.from_lengths(sampled, touches).to_matrix(channels))
    membership.sum_duplicates()
    sets = Ragged(membership.indices.astype(np.int64), membership.indptr.astype(np.int64))
    first_indexes, labels = group_equal_rows(sets, sets.hash_rows())
    return sets.take(first_indexes), np.bincount(labels)


def simulate_dataset(
    channels: int, sets: Ragged, journeys: np.ndarray, bootstrap: int, rng: np.random.Generator
) -> Dataset:
    """Each channel has its own probability of converting a journey, the same in every dataset."""
    effects, cohorts = np.random.default_rng(0).exponential(0.03, channels), len(journeys)
    probability = -np.expm1(-(sets.to_matrix(channels) @ effects)) * 0.95**sets.lengths
    converting_count = rng.binomial(journeys, probability).astype(float)
    rows = np.flatnonzero(converting_count)
    outcomes, zero_variance = Outcomes(*[converting_count[rows]] * 3), np.zeros(len(rows))
    return Dataset(
        channels=tuple(f"channel {number}" for number in range(channels)),
        cohorts=Cohorts(
            sets,
            np.zeros(cohorts, np.int64),
            converting_count,
            journeys - converting_count,
            converting_count,
            converting_count,
        ),
        paths=ConvertingPaths(sets.take(rows), rows, outcomes, zero_variance, zero_variance),
        bootstrap=bootstrap,
    )


def draw_dataset(channels: int, cohorts: int, bootstrap: int) -> Dataset:
    rng, size, journeys = np.random.default_rng(0), cohorts, np.zeros(0)
    while len(journeys) < cohorts:
        size *= 2
        sets, journeys = draw_cohorts(channels, size, rng)
    return simulate_dataset(channels, sets.take(np.arange(cohorts)), journeys[:cohorts], bootstrap, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=200)
    parser.add_argument("--cohorts", type=int, default=1_000_000)
    parser.add_argument("--bootstrap", type=int, default=200)
    options = parser.parse_args()
    dataset = draw_dataset(options.channels, options.cohorts, options.bootstrap)
    converting_count = np.count_nonzero(dataset.cohorts.converting_count)
    print(f"{options.channels} channels, {options.cohorts:,} cohorts, {converting_count:,} of them converting")
    for method in COHORT_METHODS:
        fit = import_fit_function(METHODS[method].module)
        started = time.perf_counter()
        credit = fit(dataset, Settings.parse()).credits[method].conversions
        seconds = time.perf_counter() - started
        assert (credit >= 0).all() and np.isclose(credit[0].sum(), dataset.cohorts.conversions.sum())
        print(f"{method:16} {seconds:6.1f} s with {len(credit) - 1} replicates")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()

"""The input of a method: the counts of one direct variant, or of one imputation of it.

Channels are numbered from 0 to K - 1, in the order of `Dataset.channels`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.stats.chain import Chain, StateSequences
from mta_duck.stats.design import Design, Trials
from mta_duck.stats.resampling import Outcomes, resample_counts, resample_outcomes

if TYPE_CHECKING:
    from mta_duck.stats.signal_strength import SignalStrength

# Intervals use Student's t, so few replicates widen them but keep their coverage.
MIN_REPLICATES = 16
# Array elements that one method may process for the replicates of one variant: 1 to 2 seconds.
REPLICATE_BUDGET = 1.5e8
_SMALL_DATASET_SIZE = 100_000  # channels in all cohorts, or touches in all converting paths
_DRAW_COST = 12  # a random variate, in array elements


@dataclass(frozen=True)
class Cohorts:
    """Journeys grouped by their set of channels and their stratum. Arrays are (cohorts,).

    A cohort without channels holds the unexposed users and the conversions that have no touch.
    """

    channels: Ragged  # ascending within a cohort
    strata: Ints  # rows of `Strata.indicators`
    converting_count: Floats  # journeys that convert, once each; counts may be fractional
    non_converting_count: Floats  # journeys without a conversion
    conversions: Floats  # orders of the converting journeys
    revenue: Floats

    def __len__(self) -> int:
        return len(self.strata)


@dataclass(frozen=True)
class Strata:
    """The combinations of confounder values. Without confounders there is one stratum and no term."""

    terms: tuple[str, ...] = ()  # "column=value" for all but the reference value of each confounder
    indicators: Floats = field(default_factory=lambda: np.zeros((1, 0)))  # (strata, terms)
    repeat_strata: Ints = field(default_factory=lambda: np.zeros(0, int))  # those of journeys after an order


@dataclass(frozen=True)
class ConvertingPaths:
    """The distinct converting paths: the resampling unit that all methods share. Arrays are (paths,)."""

    touches: Ragged
    cohorts: Ints  # rows of `Cohorts`
    outcomes: Outcomes
    conversions_variance: Floats  # between the journeys of one path
    revenue_variance: Floats


def _cache_resample[T](resample: Callable[[Dataset, int], T]) -> Callable[[Dataset, int], T]:
    """Every method draws the same replicates. Within REPLICATE_BUDGET, they take about 200 MB at most."""

    @wraps(resample)
    def get_resample(dataset: Dataset, replicate: int) -> T:
        if dataset.resample_cost * MIN_REPLICATES > REPLICATE_BUDGET:
            return resample(dataset, replicate)
        if (key := (resample.__name__, replicate)) not in dataset._resamples:
            dataset._resamples[key] = resample(dataset, replicate)
        return dataset._resamples[key]

    return get_resample


@dataclass(frozen=True)
class Dataset:
    channels: tuple[str, ...]
    cohorts: Cohorts
    strata: Strata = field(default_factory=Strata)
    paths: ConvertingPaths | None = None  # present when replicates or observed orderings are requested
    chain: Chain | None = None  # present for Markov
    # Conversions and revenue, with a touch and without.
    totals: Floats = field(default_factory=lambda: np.zeros((2, 2)))
    state_sequences: StateSequences | None = None  # present for Markov's replicates
    rule_weights: Mapping[str, sparse.csr_array] = field(default_factory=dict)  # (paths, columns of credit)
    bootstrap: int = 0  # requested replicates; 0 after the first imputation, whose sampling variance is reused
    draws: int = 1  # imputations in the variant
    budget_share: float = 1.0  # the fraction of REPLICATE_BUDGET for this variant
    is_headline: bool = True  # only the headline variant's statistics and diagnostics are shown
    seed: tuple[int, ...] = (0,)
    _resamples: dict[tuple[str, int], Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def is_small(self) -> bool:
        """Whether fitting is dominated by interpreter time, so that threads would contend for the GIL."""
        return (
            max(len(self.cohorts.channels.values), len(self.paths.touches.values) if self.paths else 0)
            < _SMALL_DATASET_SIZE
        )

    @cached_property
    def present_channels(self) -> Ints:
        """The channels that occur in the cohorts."""
        return np.flatnonzero(np.bincount(self.cohorts.channels.values, minlength=len(self.channels)))

    @cached_property
    def design(self) -> Design:
        """The design over `present_channels`. All methods share it and its cached matrices."""
        sets, channel_indexes = self.cohorts.channels, np.zeros(len(self.channels), np.int64)
        channel_indexes[self.present_channels] = np.arange(len(self.present_channels))
        rows = Ragged(channel_indexes[sets.values], sets.offsets)
        return Design(rows, len(self.present_channels), self.cohorts.strata, self.strata.indicators)

    @cached_property
    def has_unexposed(self) -> bool:
        return bool(self.cohorts.non_converting_count[self.design.sizes == 0].any())

    @cached_property
    def trials(self) -> Trials:
        return self.build_trials(self.cohorts)

    def build_trials(self, cohorts: Cohorts) -> Trials:
        """Return the binomial trials. Conversions without a touch are excluded unless `has_unexposed`."""
        return Trials(
            cohorts.converting_count * (self.has_unexposed | (self.design.sizes > 0)), cohorts.non_converting_count
        )

    @cached_property
    def signal_strength(self) -> SignalStrength:
        from mta_duck.stats.signal_strength import measure_signal  # slow to import, and Markov does not need it

        return measure_signal(self.design, self.trials)

    def create_rng(self, purpose: str, replicate: int = 0) -> np.random.Generator:
        """Return an independent generator that depends only on `seed`, `purpose` and `replicate`."""
        return np.random.default_rng([*self.seed, replicate, *purpose.encode()])

    @property
    def resample_cost(self) -> int:
        """The cost of drawing one replicate, in array elements."""
        return _DRAW_COST * (len(self.cohorts) + 2 * (len(self.paths.cohorts) if self.paths else 0))

    def get_replicate_count(self, cost: float = 0) -> int:
        """Return the number of replicates within budget, given the `cost` of one in array elements."""
        if self.paths is None or self.bootstrap == 0:
            return 0
        cost += self.resample_cost + 1
        budget_limit = max(MIN_REPLICATES, self.budget_share * REPLICATE_BUDGET / cost)
        return math.ceil(min(self.bootstrap, budget_limit))

    @_cache_resample
    def resample_paths(self, replicate: int) -> Outcomes:
        """Resample the converting paths. All methods get the same `replicate`, so their differences are paired."""
        assert self.paths is not None
        variances = self.paths.conversions_variance, self.paths.revenue_variance
        return resample_outcomes(self.paths.outcomes, *variances, self.create_rng("converting", replicate))

    @_cache_resample
    def resample_cohorts(self, replicate: int) -> Cohorts:
        """Return the cohorts with resampled counts. A resampled count is 0 if and only if the original is."""
        assert self.paths is not None
        sampled, rows, cohort_count = self.resample_paths(replicate), self.paths.cohorts, len(self.cohorts)
        return replace(
            self.cohorts,
            converting_count=np.bincount(rows, sampled.converting_count, cohort_count).astype(float),
            conversions=np.bincount(rows, sampled.conversions, cohort_count).astype(float),
            revenue=np.bincount(rows, sampled.revenue, cohort_count).astype(float),
            non_converting_count=resample_counts(
                self.cohorts.non_converting_count, self.create_rng("nulls", replicate)
            ),
        )

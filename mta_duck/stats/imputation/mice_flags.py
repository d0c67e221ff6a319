"""Chained equations on flags (Astapov 2021, Algorithm 4 and equation 9), fitted on counts of distinct rows.

Each flag is regressed on the other flags, the predictors and the outcome, with a weak prior against separation. This
is valid only if flags are missing at random. Real journeys have missing touches instead: see `mice_touches.py`.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.stats.design import Design, Trials
from mta_duck.stats.grouping import group_by_columns
from mta_duck.stats.imputation.chained_equations import ChainResults, run_chains
from mta_duck.stats.imputation.journeys import UNKNOWN, Journeys, split_paths
from mta_duck.stats.logistic import Penalty, fit_logistic


@dataclass(frozen=True)
class Flags:
    """Users in groups, by which channels they were exposed to."""

    values: Ints  # (groups, channels): 1, 0 or UNKNOWN
    predictors: Floats  # (groups, any), such as the length of the path
    counts: Floats  # (groups, 2): the users who convert, and those who do not


@dataclass(frozen=True)
class _FlagTable:
    """The distinct complete rows, then a row for each group of users with a missing flag."""

    rows: Floats  # flags, predictors, outcome
    sizes: Floats
    keys: Ints  # bit i is flag i, or 0 if it is missing; the higher bits number the predictors and outcome
    missing: list[Ints]  # the rows of each flag


def impute_flags(
    flags: Flags, imputation_count: int, cycle_count: int, rng: np.random.Generator
) -> tuple[list[Flags], ChainResults]:
    """Return the imputed tables, and the chains, which monitor each flag's share of imputed 1s."""
    table, flag_count = _build_flag_table(flags), flags.values.shape[1]
    chains = run_chains(partial(_FlagChain, table, {}), imputation_count, cycle_count, rng)
    counts = table.sizes[:, None] * (table.rows[:, -1:] == [0, 1])
    return [Flags(values, table.rows[:, flag_count:-1], counts) for values in chains.values], chains


def _build_flag_table(flags: Flags) -> _FlagTable:
    row_count, flag_count = flags.values.shape
    # A row of flags splits into groups just as a path of touches does.
    as_paths = Ragged.from_lengths(flags.values.ravel(), np.full(row_count, flag_count))
    journeys = Journeys(as_paths, flags.counts, np.zeros((row_count * flag_count, 0), np.int64), np.ones(2, bool))
    groups = split_paths(journeys, journeys.has_unknown_touch)
    sources, outcomes = np.nonzero(flags.counts * ~journeys.has_unknown_touch[:, None])
    columns = np.column_stack([flags.values, flags.predictors])

    complete = np.column_stack([columns[sources], outcomes]).astype(float)
    representatives, labels = group_by_columns([_encode_rows(complete, flag_count)])
    rows = np.vstack([complete[representatives], np.column_stack([columns[groups.sources], groups.outcomes])])
    sizes = np.append(np.bincount(labels, flags.counts[sources, outcomes]), groups.sizes).astype(float)
    missing: list[Ints] = [np.flatnonzero(flag == UNKNOWN) for flag in rows.T[:flag_count]]
    return _FlagTable(rows, sizes, _encode_rows(rows, flag_count), missing)


def _encode_rows(rows: Floats, flag_count: int) -> Ints:
    """Return one integer for each row, equal only for equal rows. A missing flag is encoded as 0."""
    representatives, labels = group_by_columns(rows.T[flag_count:])
    if flag_count + len(representatives).bit_length() > 63:
        raise ValueError(f"{flag_count} flags and {len(representatives)} distinct predictor rows exceed 63 bits.")
    return labels << flag_count | (rows[:, :flag_count] == 1) @ (1 << np.arange(flag_count))


class _FlagChain:
    def __init__(self, table: _FlagTable, warm_starts: dict[int, Floats], rng: np.random.Generator) -> None:
        """`warm_starts` has each flag's latest coefficients. Chains share it, since it only initialises fits."""
        self.table, self.warm_starts, self.rng, self.variable_count = table, warm_starts, rng, len(table.missing)
        self.rows, self.keys = table.rows.copy(), table.keys.copy()
        for flag, missing in enumerate(table.missing):
            zeros, ones = (table.sizes[table.rows[:, flag] == value].sum() for value in (0, 1))
            self._draw_flag(flag, np.full(len(missing), (ones + 0.5) / (zeros + ones + 1)))

    def impute_variable(self, variable: int) -> None:
        missing, flag = self.table.missing[variable], self.rows[:, variable]
        if len(missing) == 0:
            return
        observed = self.table.sizes.copy()
        observed[missing] = 0
        representatives, labels = group_by_columns([self.keys & ~(1 << variable)])
        predictors = np.delete(self.rows[representatives], variable, axis=1)
        no_channels = Ragged(np.zeros(0, np.int64), np.zeros(len(predictors) + 1, np.int64))
        design = Design(no_channels, 0, np.arange(len(predictors)), predictors)
        trials = Trials(observed * flag, observed * (1 - flag)).merge_rows(labels)
        fit = fit_logistic(
            design, trials, Penalty.create_weak_prior(design), self.warm_starts.get(variable), tolerance=0.1
        )
        self.warm_starts[variable] = fit.parameters

        noise = np.linalg.cholesky(fit.covariance) @ self.rng.standard_normal(design.term_count)
        self._draw_flag(variable, expit((design.matrix @ (fit.parameters + noise))[labels[missing]]))

    def compute_means(self) -> Floats:
        sizes = [self.table.sizes[rows] for rows in self.table.missing]
        ones = [size @ self.rows[self.table.missing[flag], flag] for flag, size in enumerate(sizes)]
        return np.divide(ones, [size.sum() or 1 for size in sizes])

    def finalise_values(self) -> Ints:
        return self.rows[:, : self.variable_count].astype(np.int8)

    def _draw_flag(self, flag: int, probabilities: Floats) -> None:
        missing = self.table.missing[flag]
        sampled = self.rng.random(len(missing)) < probabilities
        self.keys[missing] = self.keys[missing] & ~(1 << flag) | sampled.astype(np.int64) << flag
        self.rows[missing, flag] = sampled

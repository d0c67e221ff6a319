"""Datasets for the cohort methods, built from rows without the warehouse."""

import numpy as np
import pandas as pd

from mta_duck.domain.dataset import Cohorts, ConvertingPaths, Dataset, Strata
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.resampling import Outcomes


def build_dataset(rows, **options):
    """Build a Dataset from (path, converting, non-converting[, stratum]) rows. A path is a sequence of names."""
    rows = [(tuple(row[0]), row[1], row[2], row[3] if len(row) > 3 else 0) for row in rows]
    channels = sorted({channel for row in rows for channel in row[0]})
    paths = [[channels.index(channel) for channel in row[0]] for row in rows]
    keys = [(tuple(sorted(set(path))), row[3]) for path, row in zip(paths, rows, strict=True)]
    cohort_indexes = {key: index for index, key in enumerate(sorted(set(keys)))}
    cohort_by_row = np.array([cohort_indexes[key] for key in keys])
    converting_count, non_converting_count = (np.array([row[column] for row in rows], float) for column in (1, 2))
    totals = np.bincount(cohort_by_row, converting_count)
    strata = np.array([stratum for _, stratum in cohort_indexes])
    selected = np.flatnonzero(converting_count)
    outcomes, zero_variance = Outcomes(*[converting_count[selected]] * 3), np.zeros(len(selected))
    sets = Ragged.from_rows(channel_set for channel_set, _ in cohort_indexes)
    return Dataset(
        channels=tuple(channels),
        cohorts=Cohorts(sets, strata, totals, np.bincount(cohort_by_row, non_converting_count), totals, totals),
        strata=Strata(tuple(f"group={n + 1}" for n in range(strata.max())), np.eye(strata.max() + 1)[:, 1:]),
        paths=ConvertingPaths(
            Ragged.from_rows(paths).take(selected), cohort_by_row[selected], outcomes, zero_variance, zero_variance
        ),
        **options,
    )


def load_thesis_dataset(reference, **options):
    table = pd.read_csv(reference / "data/channelattribution/Data.csv", sep=";")
    table = table.groupby("path", as_index=False).sum()
    return build_dataset(
        zip(table.path.str.split(" > "), table.total_conversions, table.total_null, strict=True), **options
    )


def get_conversions_by_channel(fit, dataset):
    """Return the estimate's conversions by name."""
    (credit,) = fit.credits.values()
    return dict(zip([*dataset.channels, "(baseline)", "(unattributed)"], credit.conversions[0], strict=True))


def get_statistic(fit, name):
    (match,) = [entry for entry in fit.statistics if entry.name == name]
    return pd.DataFrame({"value": match.values, "std_error": match.std_errors}, index=list(match.terms))

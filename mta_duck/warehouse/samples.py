"""The cohorts of a finished run, for a study to sample from."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from mta_duck.domain.dataset import Dataset
from mta_duck.stats.arrays import Ragged
from mta_duck.warehouse.partitions import CohortTable


def read_first_draw(channels: pa.Table, partitions: pa.Table, cohorts: pa.Table, confounders: Sequence[str]) -> Dataset:
    """Return the dataset of the headline variant, or of its first imputation."""
    rows = sorted(channels.to_pylist(), key=lambda row: row["channel_id"])
    names = tuple(row["channel"] for row in rows if row["channel_id"] > 0)
    table = CohortTable(cohorts, confounders)
    keyed = table.get_cohorts(
        [row["draw_partition"] for row in partitions.to_pylist() if row["is_headline"] and row["draw"] == 1]
    )
    sets = keyed.cohorts.channels
    return Dataset(names, replace(keyed.cohorts, channels=Ragged(sets.values - 1, sets.offsets)), table.strata)

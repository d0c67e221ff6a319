"""Count tables, read once for all partitions and then assembled for each draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from mta_duck.domain.dataset import Cohorts, Strata
from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.stats.grouping import group_by_columns
from mta_duck.warehouse.columns import (
    factorize_json_lists,
    group_rows_by_partition,
    read_floats,
    read_integers,
    read_ragged,
)

EARLIER_ORDER = "(earlier order)"
_NO_ROWS = np.zeros(0, np.int64)


class PartitionedTable:
    """Rows by partition. Within a partition, paths are sorted by (path_id, completion)."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._rows = group_rows_by_partition(table)
        self._list_columns: dict[str, Ragged] = {}
        self._float_columns: dict[str, Floats] = {}
        if "path_id" in table.column_names:
            path_ids = read_integers(table, "path_id").astype(np.int64)
            self.path_keys = (path_ids << 28) + read_integers(table, "completion_number")
            self._rows = {partition: rows[np.argsort(self.path_keys[rows])] for partition, rows in self._rows.items()}

    def get_rows(self, partitions: Sequence[str]) -> Ints:
        return np.concatenate([self._rows.get(partition, _NO_ROWS) for partition in partitions])

    def take_floats(self, column: str, rows: Ints) -> Floats:
        if column not in self._float_columns:
            self._float_columns[column] = read_floats(self.table, column)
        return self._float_columns[column][rows]

    def take_lists(self, column: str, rows: Ints) -> Ragged:
        if column not in self._list_columns:
            self._list_columns[column] = read_ragged(self.table, column)
        return self._list_columns[column].take(rows)


@dataclass(frozen=True)
class KeyedCohorts:
    cohorts: Cohorts  # with channel ids, not zero-based indexes
    keys: Ints


class CohortTable:
    """The cohort counts. A cohort that occurs in several partitions is one cohort of the draw."""

    def __init__(self, table: pa.Table, confounders: Sequence[str]) -> None:
        self._partitions = PartitionedTable(table)
        row_keys = read_integers(table, "cohort_id")
        representatives, codes = group_by_columns([row_keys])
        keys = row_keys[representatives]
        sets = read_ragged(table, "channel_set").take(representatives)
        strata, values = factorize_json_lists(
            table.select(["stratum"]).take(representatives), "stratum", len(confounders)
        )
        order = np.lexsort((sets.hash_rows(), strata))
        self._cohort_of_row = np.argsort(order)[codes]
        self._sets, self._strata, self._keys = sets.take(order), strata[order], keys[order]
        self.strata = build_strata(confounders, values)

    def get_cohorts(self, partitions: Sequence[str]) -> KeyedCohorts:
        rows = self._partitions.get_rows(partitions)
        cohort = self._cohort_of_row[rows]
        present = np.flatnonzero(np.bincount(cohort, minlength=len(self._keys)))
        counts = [
            np.bincount(cohort, self._partitions.take_floats(column, rows), len(self._keys))[present].astype(float)
            for column in ("converting_count", "non_converting_count", "conversions", "revenue")
        ]
        return KeyedCohorts(
            Cohorts(self._sets.take(present), self._strata[present], *counts),
            self._keys[present],
        )


def build_strata(confounders: Sequence[str], values: Sequence[Sequence[str]]) -> Strata:
    """Build indicators for all but the first value of each confounder, which is its reference.

    A row of `values` with one more element follows an order. That interacts with every term, since an order changes
    less for a user who was a customer already.
    """
    levels = [
        (column, level) for column in range(len(confounders)) for level in sorted({row[column] for row in values})[1:]
    ]
    terms = [f"{confounders[column]}={level}" for column, level in levels]
    indicators = np.array([[row[column] == level for column, level in levels] for row in values] or [[]], float)
    has_earlier_order = np.array([len(row) > len(confounders) for row in values], bool)
    if not has_earlier_order.any() or has_earlier_order.all():
        return Strata(tuple(terms), indicators)
    varies_after_order = np.ptp(indicators[has_earlier_order], axis=0) > 0
    interactions = [f"{EARLIER_ORDER}, {term}" for term in compress(terms, varies_after_order)]
    return Strata(
        (*terms, EARLIER_ORDER, *interactions),
        np.column_stack(
            [indicators, has_earlier_order, has_earlier_order[:, None] * indicators[:, varies_after_order]]
        ),
        np.flatnonzero(has_earlier_order),
    )

"""The inputs of the Hawkes model, from mta_hawkes_visits and mta_hawkes_histories."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.hawkes.visits import UNKNOWN_CHANNEL, Histories, Sample, Visits
from mta_duck.warehouse.columns import read_floats, read_integers
from mta_duck.warehouse.table import Table

MIN_END_DAY = 1 / 24  # the model needs a positive exposure, even if all events are simultaneous
_VISIT_COLUMNS = ("visit_day", "touch_code", "is_converting", "path_length")


@dataclass(frozen=True)
class CreditedVisits:
    """The touches that precede an order. The arrays have one element for each credited touch."""

    visits: Visits
    journey_ids: Ints
    touch_numbers: Ints
    path_lengths: Ints


def read_sample(visits: Table, histories: Table, channel_count: int, end_day: float) -> tuple[Sample, Floats]:
    """Return the sample, and the share of its unknown touches that is recorded under each channel id."""
    keys, rows = ("user_number", "visit_number"), visits.expression
    rows = rows.filter(rows.user_number.notnull())
    table = visits.fetch(rows.select(*keys, *_VISIT_COLUMNS, "sampling_weight", "conversions", "revenue"))
    table = _sort_visits(table, *keys)
    sampled, last_indexes = _build_visits(table, "user_number")
    amounts = np.zeros((len(sampled), 2))
    amounts[sampled.is_credited] = np.stack([read_floats(table, "conversions"), read_floats(table, "revenue")], 1)[
        last_indexes
    ]

    counts = histories.read().sort_by([(key, "ascending") for key in (*keys, "channel_id", "age_bin")])
    first_indexes = np.searchsorted(sampled.users, read_integers(counts, "user_number"))
    sample = Sample(
        sampled,
        Histories(
            first_indexes + read_integers(counts, "visit_number") - 1,
            *(read_integers(counts, column) for column in ("channel_id", "age_bin", "touch_count")),
        ),
        read_floats(table, "sampling_weight"),
        amounts,
        channel_count,
        max(end_day, MIN_END_DAY),
    )
    codes = read_integers(table, "touch_code")
    unknown_counts = np.bincount(-codes[codes < 0], minlength=channel_count)
    return sample, unknown_counts / max(int(unknown_counts.sum()), 1)


def read_credited_visits(visits: Table) -> CreditedVisits:
    keys = ("user_key", "visit_number")
    table = _sort_visits(visits.read(*keys, *_VISIT_COLUMNS, "journey_id", precedes_order=[True]), *keys)
    credited, last_indexes = _build_visits(table, "user_key")
    path_lengths = read_integers(table, "path_length")[last_indexes]
    touch_numbers = path_lengths - (last_indexes - np.flatnonzero(credited.is_credited))
    return CreditedVisits(credited, read_integers(table, "journey_id")[last_indexes], touch_numbers, path_lengths)


def _sort_visits(table: pa.Table, user_column: str, visit_column: str) -> pa.Table:
    return table.take(np.lexsort((read_integers(table, visit_column), read_integers(table, user_column))))


def _build_visits(table: pa.Table, user_column: str) -> tuple[Visits, Ints]:
    """Return the visits, and for each credited one the index of its journey's last touch."""
    is_converting = table["is_converting"].to_numpy()
    converting_indexes = np.flatnonzero(is_converting)
    lengths = read_integers(table, "path_length")[converting_indexes]
    last_indexes = np.repeat(converting_indexes, lengths)
    is_credited = np.zeros(len(table), bool)
    is_credited[last_indexes + 1 + np.arange(len(last_indexes)) - np.repeat(np.cumsum(lengths), lengths)] = True
    channels = np.maximum(read_integers(table, "touch_code"), UNKNOWN_CHANNEL)
    visits = Visits(
        read_integers(table, user_column), read_floats(table, "visit_day"), channels, is_converting, is_credited
    )
    return visits, last_indexes

"""The long table in which a Python model returns all its results. SQL splits it by `record`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mta_duck.domain.credit import Credit, Statistic
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.stats.arrays import Ints
from mta_duck.warehouse.columns import build_table

BASELINE_ID, UNATTRIBUTED_ID = 0, -1

METADATA_FIELDS = [
    ("record", pa.string()),
    ("method", pa.string()),
    ("name", pa.string()),
    ("term", pa.string()),
    ("value", pa.float64()),
    ("std_error", pa.float64()),
    ("severity", pa.string()),
    ("advice", pa.string()),
]
RECORD_SCHEMA = pa.schema(
    [
        *METADATA_FIELDS,
        ("computed_variant", pa.string()),
        ("draw", pa.int32()),
        ("replicate", pa.int32()),
        ("cohort_id", pa.int64()),
        ("channel_id", pa.int32()),
        ("conversions", pa.float64()),
        ("revenue", pa.float64()),
    ]
)


def get_credit_channel_ids(channel_ids: Ints) -> Ints:
    """Return the channel id of each column of `Credit`."""
    return np.append(channel_ids, [BASELINE_ID, UNATTRIBUTED_ID])


def build_credit_records(credit: Credit, channel_ids: Ints, **keys: Any) -> pa.Table:
    ids = get_credit_channel_ids(channel_ids)
    amounts = {"conversions": credit.conversions[0], "revenue": credit.revenue[0]}
    return build_table(RECORD_SCHEMA, len(ids), {"record": "credit", "channel_id": ids, **amounts, **keys})


def build_deviation_records(credit: Credit, channel_ids: Ints, **keys: Any) -> pa.Table:
    """Return the difference between each replicate and the estimate."""
    ids, replicate_count = get_credit_channel_ids(channel_ids), len(credit.conversions) - 1
    columns = {
        "record": "deviation",
        "replicate": np.repeat(np.arange(1, replicate_count + 1), len(ids)),
        "channel_id": np.tile(ids, replicate_count),
        "conversions": (credit.conversions[1:] - credit.conversions[0]).ravel(),
        "revenue": (credit.revenue[1:] - credit.revenue[0]).ravel(),
    }
    return build_table(RECORD_SCHEMA, replicate_count * len(ids), columns | keys)


def build_metadata_records(
    schema: pa.Schema, method: str | None, statistics: Iterable[Statistic], diagnostics: Sequence[Diagnostic]
) -> list[pa.Table]:
    diagnostic_columns = {
        "record": "diagnostic",
        "method": method,
        "name": [diagnostic.check for diagnostic in diagnostics],
        "term": [diagnostic.example for diagnostic in diagnostics],
        "value": [diagnostic.count for diagnostic in diagnostics],
        "severity": [diagnostic.severity for diagnostic in diagnostics],
        "advice": [diagnostic.advice for diagnostic in diagnostics],
    }
    records = [build_table(schema, len(diagnostics), diagnostic_columns)]
    for statistic in statistics:
        columns = {
            "record": "statistic",
            "method": method,
            "name": statistic.name,
            "term": list(statistic.terms),
            "value": np.asarray(statistic.values, float),
            "std_error": statistic.std_errors,
        }
        records.append(build_table(schema, len(statistic.terms), columns))
    return records

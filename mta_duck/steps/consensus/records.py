"""The long table that the consensus step returns. SQL splits it by `record`."""

from typing import Any

import numpy as np
import pyarrow as pa

from mta_duck.warehouse.columns import build_table
from mta_duck.warehouse.records import METADATA_FIELDS

_FLOAT_COLUMNS = (
    *("prior_value", "conversions", "revenue", "missing_information"),
    *(f"{name}_{side}" for name in ("share", "conversions", "revenue", "gap") for side in ("below", "above")),
    *("spend_at_risk", "holdout_share", "holdout_days", "holdout_users"),
)
SCHEMA = pa.schema(
    [
        *METADATA_FIELDS,
        *((name, pa.string()) for name in ("computed_variant", "evidence", "verdict", "reason")),
        *((name, pa.int32()) for name in ("channel_id", "experiment", "test_priority")),
        *((name, pa.float64()) for name in _FLOAT_COLUMNS),
        ("is_judgeable", pa.bool_()),
    ]
)


def build_records(record: str, **columns: Any) -> pa.Table:
    """Return a row for each element of the array columns. The method is consensus unless `columns` names another."""
    row_count = next(len(values) for values in columns.values() if isinstance(values, np.ndarray | list))
    return build_table(SCHEMA, row_count, {"record": record, "method": "consensus"} | columns)

"""Validate the experiments against the data, before any method is fitted."""

from dataclasses import asdict

import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.inputs.experiments import ExperimentRow, parse_experiments
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table

SCHEMA = pa.schema(
    [
        *((name, pa.int32()) for name in ("experiment", "channel_id", "days_before_end")),
        *((name, pa.date32()) for name in ("start_date", "end_date")),
        ("unit", pa.string()),
        *((name, pa.float64()) for name in ("effect", "standard_error", "credit_scale", "spend_ratio")),
        ("has_known_scope", pa.bool_()),
    ]
)


@declare_step(SCHEMA)
def validate_experiments(config: RunConfig, rows: Table, channels: Table) -> pa.Table:
    experiments = [ExperimentRow(**row) for row in rows.read().sort_by("row_id").drop_columns("row_id").to_pylist()]
    names = sorted(row["channel"] for row in channels.read_rows() if row["channel_type"] == "known")
    tests = parse_experiments(experiments, config.inputs["experiments"]["label"], names)
    return pa.Table.from_pylist(
        [{"experiment": number, **asdict(test)} for number, test in enumerate(tests, 1)], SCHEMA
    )

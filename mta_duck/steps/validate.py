"""Validate what is known of the input only after SQL has assigned its channels."""

import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.inputs import validate_label_summary
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.run import read_label_summary

SCHEMA = pa.schema([("channel_count", pa.int64())])


@declare_step(SCHEMA)
def validate_labels(config: RunConfig, labels: Table) -> pa.Table:
    summary = read_label_summary(labels)
    validate_label_summary(config, **summary)
    return pa.table([[summary["channel_count"]]], schema=SCHEMA)

"""Read the user's files and relations: match columns to roles, then validate and type every value."""

from mta_duck.inputs.channel_rules import read_channel_rules
from mta_duck.inputs.formats.exports import Export, FieldPath
from mta_duck.inputs.preparation import prepare_input
from mta_duck.inputs.prepared import InputRelation, PreparedInput
from mta_duck.inputs.readers.frames import write_frame
from mta_duck.inputs.readers.parquet import build_parquet_scan
from mta_duck.inputs.roles import match_roles, validate_column_mappings

__all__ = [
    "Export",
    "FieldPath",
    "InputRelation",
    "PreparedInput",
    "build_parquet_scan",
    "build_run_config",
    "match_roles",
    "prepare_input",
    "read_channel_rules",
    "validate_column_mappings",
    "validate_label_summary",
    "write_frame",
]
from mta_duck.inputs.run_validation import build_run_config, validate_label_summary

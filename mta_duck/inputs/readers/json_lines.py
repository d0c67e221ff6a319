"""Open JSON Lines files, and files that hold one array of objects."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.readers.text_files import open_text
from mta_duck.inputs.table import FILE_COLUMN, SourceTable, describe_columns
from mta_duck.storage.quoting import quote_file_list, quote_literal

_OPTIONS = "compression = 'uncompressed', hive_partitioning = false, records = true"
_FULL_INFERENCE_OPTIONS = (
    "sample_size = -1, maximum_sample_files = -1, field_appearance_threshold = 0, map_inference_threshold = -1"
)


def is_json(path: Path) -> bool:
    with open_text(path) as stream:
        return bool(re.match(r'\s*(\[\s*)?\{\s*["}]', stream.read(1000)))


def build_json_scan(files: Iterable[str], column_types: Mapping[str, str]) -> str:
    """Return the SQL after FROM that reads the keys in `column_types`, and FILE_COLUMN."""
    types = ", ".join(f"{quote_literal(name)}: {quote_literal(type_)}" for name, type_ in column_types.items())
    options = f"{_OPTIONS}, format = 'auto', columns = {{{types}}}, filename = '{FILE_COLUMN}'"
    return f"read_json({quote_file_list(files)}, {options})"


def open_json(file_labels: dict[str, str], context: ReadContext) -> list[SourceTable]:
    """Infer the keys from all rows. Scalars are read as text, so that DuckDB infers no type for a date or an id."""
    if not file_labels:
        return []
    inference_scan = f"read_json({quote_file_list(file_labels)}, {_OPTIONS}, {_FULL_INFERENCE_OPTIONS})"
    columns = [
        column if column.is_nested else replace(column, type="VARCHAR", was_numeric=column.is_number)
        for column in describe_columns(context.connection, inference_scan)
    ]
    sql = build_json_scan(file_labels, {column.name: column.type for column in columns})
    label = next(iter(file_labels.values()))
    return [SourceTable(label, sql, columns, context.connection, file_labels, locate_row=_locate_record)]


def _locate_record(file: str, index: int) -> str:
    return f"record {index + 1}"

"""Select the files of a GA4 export, and combine them as one Parquet table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.formats.exports import build_format_error
from mta_duck.inputs.readers.discovery import FileSelection, InputFile
from mta_duck.inputs.readers.json_lines import build_json_scan
from mta_duck.inputs.readers.parquet import open_parquet_union
from mta_duck.inputs.readers.partitions import add_partition_columns
from mta_duck.inputs.table import FILE_COLUMN, Partition, SourceTable
from mta_duck.storage.quoting import quote_identifier, quote_literal

VALUE_SLOTS = ("string_value", "int_value", "double_value", "float_value")
_PARAMETERS_TYPE = f"struct(key varchar, value struct({', '.join(f'{slot} varchar' for slot in VALUE_SLOTS)}))[]"
_EVENT_TABLES = ("events", "events_fresh", "events_intraday")  # in descending order of completeness
_TABLE_NAME = re.compile(
    rf"({'|'.join(_EVENT_TABLES)}|pseudonymous_users|^users)_(\d{{8}})|(pseudonymous_users)_", re.IGNORECASE
)


@dataclass(frozen=True)
class _BigQueryTable:
    dataset: tuple[str, ...]  # the directories that hold the table
    prefix: str
    day: str | None


def select_ga4_files(selection: FileSelection) -> FileSelection:
    """Exclude the user data tables, and keep only the most complete events table of each day."""
    tables = {file: table for file in selection.files if (table := _parse_table_name(file))}
    event_tables = {file: table for file, table in tables.items() if table.prefix in _EVENT_TABLES}
    distinct_tables = set(event_tables.values())
    # Directories are separate properties only if a table name repeats. Otherwise they are such as daily/ and intraday/.
    has_several_properties = len({(table.prefix, table.day) for table in distinct_tables}) < len(distinct_tables)
    ranks_by_day: dict[object, dict[InputFile, int]] = defaultdict(dict)
    for file, table in event_tables.items():
        dataset = table.dataset if has_several_properties else ()
        ranks_by_day[dataset, table.day][file] = _EVENT_TABLES.index(table.prefix)
    superseded = [file for ranks in ranks_by_day.values() for file in ranks if ranks[file] > min(ranks.values())]
    user_files = [file for file in tables if file not in event_tables]
    return selection.exclude_files(
        user_files, "user_data_files", "info", "the files of GA4's user data export were not read."
    ).exclude_files(
        superseded, "intraday_files", "info", "intraday and fresh files were not read for days with a more final table."
    )


def combine_tables(
    tables: Sequence[SourceTable],
    default_paths: Sequence[str],
    configured_paths: Sequence[str],
    context: ReadContext,
    label: str,
) -> SourceTable:
    """Read Parquet in place. From JSON, copy the fields at the dotted `default_paths` and `configured_paths`."""
    for table in tables:
        _validate_event_params(table)
    if not tables[0].file_labels:
        return tables[0]
    partitions: dict[str, Partition] = {}
    for table in tables:
        if table.is_readable_in_place:
            partitions |= {file: table.partitions.get(file, {}) for file in table.file_labels}
            continue
        paths = [path for path in default_paths if path not in configured_paths]
        paths += [path for path in configured_paths if _may_contain_path(table, path)]
        files_by_partition = defaultdict(list)
        for file in table.file_labels:
            files_by_partition[tuple(table.partitions.get(file, {}).items())].append(file)
        partitions |= {_copy_json(files, paths, context): dict(items) for items, files in files_by_partition.items()}
    combined = open_parquet_union(dict.fromkeys(partitions, label), context)
    return add_partition_columns(combined, partitions)


def _parse_table_name(file: InputFile) -> _BigQueryTable | None:
    """Find the table's name in the file name, else in the nearest directory name."""
    for name in (file.path.name, *reversed(file.directories)):
        if match := _TABLE_NAME.search(name):
            dataset = tuple(directory for directory in file.directories if not _TABLE_NAME.search(directory))
            return _BigQueryTable(dataset, (match[1] or match[3]).lower(), match[2])
    return None


def _validate_event_params(table: SourceTable) -> None:
    if any(column.header.lower() == "event_params" and column.is_nested for column in table.columns):
        return
    if table.is_text:
        raise InputError(
            f"{table.label} is a flat file, and a GA4 export is nested. "
            "Export it from BigQuery as Parquet or JSON Lines, or omit --format."
        )
    raise build_format_error(table.label, "GA4", "list event_params", table.headers)


def _may_contain_path(table: SourceTable, path: str) -> bool:
    """Return whether the dotted `path` occurs in the JSON schema, so that a misspelt path is not read as null."""
    column_name, *field_names = path.lower().split(".")
    column = next((column for column in table.columns if column.header.lower() == column_name), None)
    if column is None or column.is_nested != bool(field_names):
        return False
    column_type = column.type.lower()
    return column_type.endswith("[]") or all(re.search(rf"\b{re.escape(name)}\b", column_type) for name in field_names)


def _copy_json(files: Sequence[str], paths: Iterable[str], context: ReadContext) -> str:
    """Copy `paths` to Parquet as text, since BigQuery quotes integers and omits null fields. Return the copy."""
    tree: dict[str, Any] = {}
    for path in paths:
        node = tree
        for name in path.lower().split("."):
            node = node.setdefault(name, {})
    scan = build_json_scan(files, {name: _build_type(name, children) for name, children in tree.items()})
    copy_path = str(context.allocate_path(".parquet"))
    context.connection.execute(
        f"copy (select * exclude ({FILE_COLUMN}) from {scan}) to {quote_literal(copy_path)} (format parquet)"
    )
    return copy_path


def _build_type(name: str, children: Mapping[str, Any]) -> str:
    if name in ("event_params", "user_properties"):
        return _PARAMETERS_TYPE
    fields = ", ".join(f"{quote_identifier(field)} {_build_type(field, nested)}" for field, nested in children.items())
    return f"struct({fields})" if fields else "varchar"

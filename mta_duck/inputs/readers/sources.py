"""Open an input's files or relation as tables."""

from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.prepared import InputRelation
from mta_duck.inputs.readers.delimited import open_delimited
from mta_duck.inputs.readers.discovery import InputFile
from mta_duck.inputs.readers.json_lines import is_json, open_json
from mta_duck.inputs.readers.parquet import open_parquet
from mta_duck.inputs.readers.partitions import add_partition_columns, drop_shadowed_keys
from mta_duck.inputs.readers.step_columns import convert_steps_to_paths, is_step_header
from mta_duck.inputs.readers.text_files import transcode_to_utf8
from mta_duck.inputs.readers.workbook import open_workbook
from mta_duck.inputs.table import Partition, SourceTable, describe_columns

_PARQUET_SIGNATURE = b"PAR1"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_relation(relation: InputRelation, connection: DuckDBPyConnection, input_name: str) -> SourceTable:
    columns = describe_columns(connection, relation.sql_name)
    table = SourceTable(relation.label, relation.sql_name, columns, connection, {}, is_readable_in_place=True)
    return _normalize_layout(table, input_name)


def open_files(files: Sequence[InputFile], context: ReadContext, normalize_newlines: bool = False) -> list[SourceTable]:
    """Return one table for each combination of partition keys, file type and layout."""
    files_by_keys = defaultdict(list)
    for file in files:
        files_by_keys[frozenset(file.partition)].append(file)
    partitions: dict[str, Partition] = {file.label: file.partition for file in files}
    tables = []
    for group in files_by_keys.values():
        for table in _open_by_file_type(group, context, normalize_newlines):
            table = _normalize_layout(table, context.input_name)
            headers = table.headers
            by_file = {
                path: drop_shadowed_keys(partitions[label], headers) for path, label in table.file_labels.items()
            }
            tables.append(add_partition_columns(table, by_file))
    return tables


def _open_by_file_type(files: Sequence[InputFile], context: ReadContext, normalize_newlines: bool) -> list[SourceTable]:
    """Detect each file's type from its content, not its extension."""
    workbooks, parquet_files, json_files, delimited_files = [], {}, {}, {}
    for file in files:
        with file.path.open("rb") as stream:
            signature = stream.read(4)
        if signature == _PARQUET_SIGNATURE:
            parquet_files[str(file.path)] = file.label
        elif signature in _WORKBOOK_SIGNATURES:
            workbooks.append(open_workbook(file.path, file.label, context))
        elif is_json(text_path := transcode_to_utf8(file.path, context, file.label, normalize_newlines)):
            json_files[str(text_path)] = file.label
        else:
            delimited_files[text_path] = file.label
    return [
        *workbooks,
        *open_parquet(parquet_files, context),
        *open_json(json_files, context),
        *open_delimited(delimited_files, context),
    ]


def _normalize_layout(table: SourceTable, input_name: str) -> SourceTable:
    return convert_steps_to_paths(table) if input_name == "paths" and is_step_header(table.headers) else table

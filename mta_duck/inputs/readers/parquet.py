"""Open Parquet files."""

from collections.abc import Iterable

from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.table import FILE_COLUMN, SourceTable, describe_columns
from mta_duck.storage.quoting import quote_file_list


def build_parquet_scan(files: Iterable[object], with_file_column: bool = False) -> str:
    """Return the SQL after FROM that reads `files`. DuckDB's partition detection is off, so no path becomes data."""
    file_option = f", filename = '{FILE_COLUMN}'" if with_file_column else ""
    return f"read_parquet({quote_file_list(files)}, union_by_name = true, hive_partitioning = false{file_option})"


def open_parquet(file_labels: dict[str, str], context: ReadContext) -> list[SourceTable]:
    """Return one table for each schema, since a union of different schemas would cast values implicitly."""
    if not file_labels:
        return []
    groups = context.connection.execute(
        f"""select list(file_name order by file_name) as files from (
            select file_name, list_sort(list([name, type, converted_type, logical_type, scale::varchar])) as fields
            from parquet_schema({quote_file_list(file_labels)}) group by file_name
        ) group by fields order by files"""
    ).fetchall()
    return [open_parquet_union({file: file_labels[file] for file in files}, context) for (files,) in groups]


def open_parquet_union(file_labels: dict[str, str], context: ReadContext) -> SourceTable:
    """Return one table for all the files, with columns aligned by name."""
    sql = build_parquet_scan(file_labels, with_file_column=True)
    label, columns = next(iter(file_labels.values())), describe_columns(context.connection, sql)
    return SourceTable(label, sql, columns, context.connection, file_labels, is_readable_in_place=True)

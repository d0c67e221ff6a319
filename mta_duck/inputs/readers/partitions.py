"""Read Hive-style `key=value` directories as columns.

The engines' own detection is not used: DuckDB's also reads the directories above an input, and Spark's ignores those
within a glob.
"""

import datetime
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from urllib.parse import unquote

from mta_duck.inputs.table import FILE_COLUMN, Column, Partition, SourceTable
from mta_duck.storage.quoting import quote_identifier, quote_literals

_NULL_VALUES = ("__HIVE_DEFAULT_PARTITION__", "NULL")


def parse_partition(directories: Iterable[str]) -> Partition:
    pairs = (directory.partition("=") for directory in directories)
    return {
        unquote(key): None if value in _NULL_VALUES else unquote(value)
        for key, separator, value in pairs
        if key and separator
    }


def drop_shadowed_keys(partition: Partition, column_names: Iterable[str]) -> Partition:
    """Remove the keys that a file also has as columns, since the stored column takes precedence."""
    lowercase_names = set(map(str.lower, column_names))
    return {key: value for key, value in partition.items() if key.lower() not in lowercase_names}


def infer_partition_type(values: Iterable[str | None]) -> str:
    """Return BIGINT or DATE if all `values` round-trip through that type, else STRING. So 007 remains text."""
    texts = {value for value in values if value is not None}
    if texts and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) for text in texts):
        return "BIGINT"
    return "DATE" if texts and all(map(_is_iso_date, texts)) else "STRING"


def add_partition_columns(table: SourceTable, partitions: Mapping[str, Partition]) -> SourceTable:
    """Add a column for each key in `partitions` (by file). A stored column of that name has its nulls filled."""
    keys = dict.fromkeys(key for partition in partitions.values() for key in partition)
    if not keys:
        return table
    columns = {column.name: column for column in table.columns}
    expressions = {column.name: column.sql for column in table.columns}
    for key in keys:
        values = {file: value for file, partition in partitions.items() if (value := partition.get(key)) is not None}
        lookup = f"map([{quote_literals(values)}], [{quote_literals(values.values())}])[{FILE_COLUMN}]"
        column_type = (
            "VARCHAR" if key in columns else infer_partition_type(values.values()).replace("STRING", "VARCHAR")
        )
        value = f"cast({lookup} as {column_type})"
        expressions[key] = f"coalesce({expressions[key]}::varchar, {value})" if key in columns else value
        columns[key] = Column(key, key, column_type, was_numeric=True, is_partition=True)
    select_list = ", ".join(f"{expression} as {quote_identifier(name)}" for name, expression in expressions.items())
    sql = f"(select {select_list}, {FILE_COLUMN} from {table.sql})"
    return replace(table, sql=sql, columns=list(columns.values()), partitions=partitions)


def _is_iso_date(text: str) -> bool:
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False

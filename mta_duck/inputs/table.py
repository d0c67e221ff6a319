"""A source opened as a SQL relation, before its columns are matched to roles."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.storage.quoting import quote_identifier

FILE_COLUMN = "mta_source_file"  # the path of each row's file

type Partition = Mapping[str, str | None]  # a file's partition keys and their values


@dataclass(frozen=True)
class Column:
    header: str  # as written in the source
    name: str  # the header, made unique and non-empty
    type: str = "VARCHAR"
    was_numeric: bool = False  # text serialized from numbers, so "." is the decimal separator
    is_partition: bool = False  # its values come from directory names

    @property
    def sql(self) -> str:
        return quote_identifier(self.name)

    @property
    def is_integer(self) -> bool:
        return bool(re.fullmatch(r"U?((TINY|SMALL|BIG|HUGE)INT|INTEGER)|DECIMAL\(\d+,0\)", self.type))

    @property
    def is_number(self) -> bool:
        return self.is_integer or bool(re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)", self.type))

    @property
    def is_nested(self) -> bool:
        return self.type.endswith("]") or self.type.startswith(("STRUCT", "MAP"))


def _locate_row(file: str, index: int) -> str:
    return f"row {index + 1}"


@dataclass(frozen=True)
class SourceTable:
    """A relation, or files that share a layout."""

    label: str
    sql: str  # the SQL that follows FROM
    columns: Sequence[Column]
    connection: DuckDBPyConnection
    file_labels: dict[str, str]  # by the path in FILE_COLUMN; empty for a relation
    is_readable_in_place: bool = False  # Parquet files or a relation, with no transformation
    is_text: bool = False  # the file type has no null, so null is written as a token such as NULL
    delimiter: str | None = None
    header_line: int = 0
    locate_row: Callable[[str, int], str] = _locate_row  # (file, zero-based data row) -> location for messages
    diagnostics: Sequence[Diagnostic] = ()
    partitions: Mapping[str, Partition] = field(default_factory=dict)  # by the path in FILE_COLUMN

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def get_column(self, header: str) -> Column:
        return self.columns[self.headers.index(header)]


def describe_columns(connection: DuckDBPyConnection, sql: str) -> list[Column]:
    rows = connection.execute(f"describe from {sql}").fetchall()
    return [Column(name, name, column_type) for name, column_type, *_ in rows if name != FILE_COLUMN]


def build_text_columns(headers: Sequence[str]) -> list[Column]:
    """Return a VARCHAR column for each of `headers`, with names that are unique ignoring case."""
    columns, used_names = [], {"", FILE_COLUMN}
    for header in map(str.strip, headers):
        name = header.replace("\0", "")
        while name.lower() in used_names:
            name += "_"
        used_names.add(name.lower())
        columns.append(Column(header, name))
    return columns

"""An input after the staging pass: parsed values, and the raw text of each value that is not yet resolved."""

from dataclasses import dataclass, field
from typing import Any

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.readers.parquet import build_parquet_scan
from mta_duck.inputs.table import FILE_COLUMN, SourceTable
from mta_duck.storage.quoting import quote_identifier, quote_literal, quote_literals

# How databases, R and pandas serialize null in a text file.
NULL_TOKENS = ("NULL", "null", "\\N", "NA", "NaN", "nan", "None", "<NA>")


def get_text_column(role: str) -> str:
    """Return the staged column with the raw text of `role`. It is null where the value is already resolved."""
    return quote_identifier(f"{role} text")


def is_null_token(text: str, *extra_tokens: str) -> str:
    return f"trim({text}) in ({quote_literals(('', *NULL_TOKENS, *extra_tokens))})"


@dataclass(frozen=True)
class StagedTable:
    source: SourceTable
    headers: dict[str, str]  # by role
    file: str


@dataclass(frozen=True)
class Cell:
    text: str
    table: StagedTable
    source_file: str | None
    row_index: int  # in the staged file


@dataclass
class StagedInput:
    """The staged rows, and the SQL that turns them into the final rows."""

    context: ReadContext
    label: str
    tables: list[StagedTable]
    expressions: dict[str, str]  # role -> SQL for its final value
    row_filter: str = "true"  # SQL that is true for data rows
    is_local_time: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def relation(self) -> str:
        return build_parquet_scan(table.file for table in self.tables)

    def fetch_rows(self, select_list: str, condition: str = "true", clauses: str = "") -> list[tuple[Any, ...]]:
        query = f"select {select_list} from {self.relation} where ({self.row_filter}) and ({condition}) {clauses}"
        return self.context.connection.execute(query).fetchall()

    def count_rows(self, condition: str = "true") -> int:
        return self.fetch_rows("count(*)", condition)[0][0]

    def find_first_cell(self, expression: str, condition: str) -> Cell | None:
        """Return the value of `expression` in the first row that meets `condition`."""
        rows = self.fetch_rows(f"{expression}, filename, {FILE_COLUMN}, file_row_number", condition, "limit 1")
        if not rows:
            return None
        [(text, staged_file, source_file, row_index)] = rows
        table = next(table for table in self.tables if table.file == staged_file)
        return Cell(text or "", table, source_file, row_index)

    def build_cell_error(self, role: str, cell: Cell, problem: str) -> InputError:
        """Return an error that names the file, row, column and value, followed by `problem`."""
        source, file = cell.table.source, cell.source_file or ""
        [(index,)] = self.context.connection.execute(
            f"select count(*) from {build_parquet_scan([cell.table.file])} "
            f"where coalesce({FILE_COLUMN}, '') = {quote_literal(file)} and file_row_number < {cell.row_index}"
        ).fetchall()
        value = repr(cell.text[:80]) if cell.text else "an empty cell"
        location = f"{source.file_labels.get(file, source.label)}, {source.locate_row(file, index)}"
        return InputError(f"{location}, column {cell.table.headers[role]!r}: {value} {problem}")

    def reject_rows(self, role: str, condition: str, problem: str) -> None:
        """Raise InputError for the first row that meets `condition`, if any."""
        if cell := self.find_first_cell(get_text_column(role), condition):
            raise self.build_cell_error(role, cell, problem)

    def add_diagnostic(self, check: str, role: str, count: int, advice: str, example: str | None = None) -> None:
        if count:
            location = f"{self.label}, column {self.tables[0].headers[role]!r}"
            self.diagnostics.append(Diagnostic(check, "info", f"{location}: {advice}", count, example))

"""Classify the lines of a delimited file that DuckDB rejected: skip non-data lines, and raise for the others."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.non_data_rows import TOTAL_LABEL_PATTERN, build_skipped_rows_diagnostic
from mta_duck.inputs.readers.delimited import MAX_REJECTED_LINES, parse_records
from mta_duck.inputs.readers.text_files import build_encoding_error, build_line_size_error
from mta_duck.inputs.table import SourceTable
from mta_duck.storage.quoting import quote_literals


def validate_rejected_lines(
    table: SourceTable, row_counts: Mapping[str, int], context: ReadContext
) -> list[Diagnostic]:
    """Call after a scan of `table`, with the `row_counts` that it read from each file."""
    rejects = context.connection.execute(
        "select file_path, line, min(error_type::varchar), any_value(trim(csv_line, chr(10) || chr(13))) "
        "from reject_errors join reject_scans using (scan_id, file_id) "
        f"where file_path in ({quote_literals(table.file_labels)}) group by all order by all"
    ).fetchall()
    [(reject_count,)] = context.connection.execute("select count(*) from reject_errors").fetchall()
    context.connection.execute("drop table reject_errors; drop table reject_scans")
    column_count = sum(not column.is_partition for column in table.columns)
    lines_by_row_type = defaultdict(list)
    for file, line_number, error_type, line in rejects:
        location = f"{table.file_labels[file]}, line {line_number},"
        if error_type == "LINE SIZE OVER MAXIMUM":
            raise build_line_size_error(f"{table.file_labels[file]}, at line {line_number},")
        if error_type.startswith("INVALID"):
            raise build_encoding_error(location)
        if error_type == "UNQUOTED VALUE":
            raise InputError(
                f"{location} has a quote that is not closed where its value ends: {line[:80]!r}. "
                'Close it, and write a quote within a value as "".'
            )
        cells = next(parse_records(io.StringIO(line), table.delimiter or ","), [])
        is_trailing = line_number > table.header_line + row_counts.get(file, 0)
        row_type = _classify_line(cells, is_trailing, context.settings.path_separator)
        if not row_type or reject_count >= MAX_REJECTED_LINES:
            advice = (
                "Join a row that is broken over two lines, and put quotes around a value that holds a line break."
                if len(cells) < column_count
                else f"Put quotes around a value that holds {table.delimiter!r}."
            )
            raise InputError(
                f"{location} has {len(cells)} of the header's {column_count} columns: {line[:80]!r}. {advice}"
            )
        lines_by_row_type[row_type].append(line)
    return [
        build_skipped_rows_diagnostic(row_type, table.label, len(lines), lines[0])
        for row_type, lines in lines_by_row_type.items()
    ]


def _classify_line(cells: list[str], is_trailing: bool, path_separator: str) -> str | None:
    """Return the type of non-data row, or None if `cells` could be data."""
    first_value = next((cell.strip() for cell in cells if cell.strip(" \t\x1a\xa0")), None)
    if first_value is None:
        return "blank"
    if re.fullmatch(TOTAL_LABEL_PATTERN, first_value) and is_trailing:
        return "totals"
    is_comment = re.match(r"#(\W|$)", first_value) or (first_value.startswith("#") and len(cells) == 1)
    is_footer = is_trailing and len(cells) == 1 and " " in first_value and path_separator not in first_value
    return "note" if is_comment or is_footer or cells == ["```"] else None

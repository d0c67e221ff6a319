"""Open CSV and TSV files, with every column as text."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.readers.headers import Header, find_header
from mta_duck.inputs.readers.step_columns import convert_steps_to_paths
from mta_duck.inputs.readers.text_files import MAX_LINE_BYTES, open_text, validate_line_size
from mta_duck.inputs.table import FILE_COLUMN, SourceTable, build_text_columns
from mta_duck.storage.quoting import quote_file_list, quote_literal

MAX_REJECTED_LINES = 100_000
_DELIMITERS = (",", ";", "\t", "|")
_SAMPLE_CHARACTERS = 30_000

type Layout = tuple[str, Header]  # the delimiter and the header


def open_delimited(file_labels: Mapping[Path, str], context: ReadContext) -> list[SourceTable]:
    """Return one table for each layout."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_BYTES))
    files_by_layout: dict[Layout, dict[str, str]] = defaultdict(dict)
    layout_cache: dict[str, Layout] = {}
    for path, label in file_labels.items():
        validate_line_size(path, label)
        with open_text(path) as stream:
            first_line = stream.readline(MAX_LINE_BYTES)
        delimiter, header = layout = layout_cache.get(first_line) or _detect_layout(path, context, label)
        # A first line that names every column determines the layout of every file that starts with it.
        cells = tuple(next(parse_records([first_line], delimiter), ()))
        if header.is_recognised and header.rows_before_data == 1 and header.cells == cells and cells[-1].strip():
            layout_cache[first_line] = layout
        files_by_layout[layout][str(path)] = label
    return [_open_table(files, *layout, context) for layout, files in files_by_layout.items()]


def parse_records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")


def _detect_layout(path: Path, context: ReadContext, label: str) -> Layout:
    """Choose the delimiter that yields the most known headers.

    csv.Sniffer and DuckDB's sniffer maximize the consistency of row widths instead. Both fail on title rows and on
    rows of varying length, and DuckDB's takes a decimal comma for the delimiter.
    """
    with open_text(path) as stream:
        sample = stream.read(_SAMPLE_CHARACTERS) + stream.readline(MAX_LINE_BYTES)
    if "\0" in sample:
        raise InputError(
            f"{label} is binary (it has a NUL byte), but not Parquet, xlsx or gzip. "
            "Export it as one of those, or as CSV."
        )
    configured = "\t" if context.settings.delimiter in ("tab", "\\t") else context.settings.delimiter
    if configured and (len(configured) > 1 or configured in '"\r\n'):
        raise InputError(f"The setting delimiter cannot be {configured!r}. It must be one character, or tab.")
    delimiters = [delimiter for delimiter in (configured, *_DELIMITERS) if delimiter and delimiter in sample] or [","]
    candidates = {delimiter: list(parse_records(io.StringIO(sample), delimiter)) for delimiter in delimiters}
    return find_header(candidates, context, label)


def _open_table(file_labels: dict[str, str], delimiter: str, header: Header, context: ReadContext) -> SourceTable:
    label = next(iter(file_labels.values()))
    common_arguments = (
        f"{quote_file_list(file_labels)}, auto_detect = false, header = false, skip = {header.rows_before_data}, "
        f"compression = 'uncompressed', max_line_size = {MAX_LINE_BYTES}, hive_partitioning = false, "
        f"filename = '{FILE_COLUMN}'"
    )
    options = f"""quote = '"', escape = '"', store_rejects = true, rejects_limit = {MAX_REJECTED_LINES}"""
    cells = header.cells
    if not cells:
        lines = f"read_csv({common_arguments}, delim = '', quote = '', columns = {{line: 'varchar'}})"
        query = f"select max(len(string_split(line, {quote_literal(delimiter)}))) from {lines}"
        [(max_width,)] = context.connection.execute(query).fetchall()
        cells = tuple(map(str, range(max_width)))
        options += ", null_padding = true, parallel = false"
    columns = build_text_columns(cells)
    types = ", ".join(f"{quote_literal(column.name)}: 'varchar'" for column in columns)
    table = SourceTable(
        label,
        f"read_csv({common_arguments}, delim = {quote_literal(delimiter)}, columns = {{{types}}}, {options})",
        columns,
        context.connection,
        file_labels,
        is_text=True,
        delimiter=delimiter,
        header_line=header.rows_before_data,
        locate_row=partial(_locate_line, delimiter, header.rows_before_data, len(header.cells)),
        diagnostics=header.build_diagnostics(label) * len(file_labels),
    )
    return table if header.cells else convert_steps_to_paths(table)


def _locate_line(delimiter: str, rows_before_data: int, width: int, file: str, index: int) -> str:
    """Find the line of data row `index` by parsing `file` again, since DuckDB's scan has no line numbers."""
    with open_text(Path(file)) as stream:
        records = enumerate(parse_records(stream, delimiter), start=1)
        line_numbers = (
            line_number
            for line_number, cells in islice(records, rows_before_data, None)
            if len(cells) >= max(width, 1) or width == 1
        )
        return f"line {next(islice(line_numbers, index, None), rows_before_data + index + 1)}"

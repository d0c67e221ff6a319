"""Open one sheet of a spreadsheet, with every column as text."""

import datetime
import re
from dataclasses import replace
from pathlib import Path

from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.readers.headers import MAX_HEADER_ROW, Header, find_header
from mta_duck.inputs.readers.parquet import build_parquet_scan
from mta_duck.inputs.roles import format_names
from mta_duck.inputs.table import SourceTable, build_text_columns

_SIGNIFICANT_DIGITS = 15  # Excel's precision


def open_workbook(path: Path, label: str, context: ReadContext) -> SourceTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows, header = _read_sheet(path, label, context)
    columns = build_text_columns(header.cells or [str(index) for index in range(len(rows[0]))])
    arrays = {}
    for index, column in enumerate(columns):
        cells = [row[index] for row in rows[header.rows_before_data :]]
        arrays[column.name] = pa.array([_format_cell(cell) or None for cell in cells], pa.string())
        has_digits_in_text = any(isinstance(cell, str) and re.search(r"\d", cell) for cell in cells)
        columns[index] = replace(column, was_numeric=not has_digits_in_text)
    copy_path = context.allocate_path(".parquet")
    pq.write_table(pa.table(arrays), copy_path)
    return SourceTable(
        label,
        build_parquet_scan([copy_path], with_file_column=True),
        columns,
        context.connection,
        {str(copy_path): label},
        is_text=True,
        locate_row=lambda _, index: f"row {header.rows_before_data + index + 1}",
        diagnostics=header.build_diagnostics(label),
    )


def _read_sheet(path: Path, label: str, context: ReadContext) -> tuple[list[list], Header]:
    """Read the sheet in the `sheet` setting, else the one named after the input, else the only one with its roles."""
    from python_calamine import CalamineError, CalamineWorkbook

    configured = context.settings.sheet
    try:
        with path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        all_names = workbook.sheet_names
        names = [name for name in all_names if name.lower() == (configured or context.input_name).lower()]
        if configured and not names:
            raise InputError(f"{label} has no sheet {configured!r}. Set sheet to one of {format_names(all_names)}.")
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names or all_names}
        rows_by_sheet = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items() if sheet.height}
    except CalamineError as error:
        raise InputError(f"{label} cannot be read as a spreadsheet: {error}. Unzip it, or save it as xlsx.") from None
    headers = {
        name: find_header({name: [list(map(_format_cell, row)) for row in rows[:MAX_HEADER_ROW]]}, context, label)[1]
        for name, rows in rows_by_sheet.items()
    }
    candidates = [name for name, header in headers.items() if header.is_recognised] or list(headers)
    if not candidates:
        raise InputError(f"{label} is empty. It needs a header and at least one row.")
    if len(candidates) > 1:
        raise InputError(f"{label}: the sheets {format_names(candidates)} all match. Choose with --set sheet=NAME.")
    return rows_by_sheet[candidates[0]], headers[candidates[0]]


def _format_cell(cell: object) -> str:
    if isinstance(cell, float) and abs(cell) >= 10**_SIGNIFICANT_DIGITS:
        return f"{cell:.16e}"  # valid as a number or an epoch, but rejected as an id
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)

"""Read journeys with one step per column, whose last step is `Conversion` if they converted."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mta_duck.errors import InputError
from mta_duck.inputs.table import FILE_COLUMN, Column, SourceTable, describe_columns

_STEP_HEADER = re.compile(r"(?:(?:step|touch|touchpoint|channel|column|v)[ _]?)?(\d+)", re.IGNORECASE)
_IGNORED_HEADERS = ("", "start", "unnamed: 0")  # a pandas index, or the start state


def is_step_header(cells: Sequence[str]) -> bool:
    """Return whether `cells` number the steps, as in 0, 1, 2 or step_1, step_2."""
    matches = [_STEP_HEADER.fullmatch(cell.strip()) for cell in cells if cell.strip().lower() not in _IGNORED_HEADERS]
    step_numbers = [int(match[1]) for match in matches if match]
    step_count = len(matches)
    return step_count > 1 and step_numbers in (list(range(step_count)), list(range(1, step_count + 1)))


def has_journey_rows(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether a row ends in `Conversion`, other than as the header of a column of counts or flags."""
    last_cells = [row[-1].strip().lower() for row in rows]
    is_value_column = len(rows) > 1 and all(re.fullmatch(r"[\d.,]+|true|false|yes|no", cell) for cell in last_cells[1:])
    return "conversion" in last_cells and not is_value_column


def convert_steps_to_paths(table: SourceTable) -> SourceTable:
    """Return `table` with the columns path (a list), total_conversions and total_null."""
    step_columns = [column for column in table.columns if column.header.lower() not in _IGNORED_HEADERS]
    steps = ", ".join(f"trim({_cast_to_text(column)})" for column in step_columns)
    file_column = f", {FILE_COLUMN}" if table.file_labels else ""
    sql = f"""(
        with cell_lists as (
            select list_filter([{steps}], lambda cell: cell <> '') as cells {file_column} from {table.sql}
        ),
        journeys as (
            select *, lower(cells[-1]) as last_cell, if(lower(cells[1]) = 'start', 2, 1) as first_step from cell_lists
        )
        select
            cells[first_step:if(last_cell in ('conversion', 'null', '(null)'), -2, -1)] as path,
            (last_cell = 'conversion')::integer as total_conversions,
            (last_cell <> 'conversion')::integer as total_null {file_column}
        from journeys
    )"""
    has_inner_conversion = "list_contains(list_transform(path, lambda step: lower(step)), 'conversion')"
    if row := table.connection.execute(f"select path from {sql} where {has_inner_conversion} limit 1").fetchone():
        raise InputError(
            f"{table.label}: the journey {', '.join(row[0])[:80]!r} continues after a Conversion. "
            "Start a new row after each conversion."
        )
    return replace(table, sql=sql, columns=describe_columns(table.connection, sql), is_readable_in_place=False)


def _cast_to_text(column: Column) -> str:
    text = f"{column.sql}::varchar"
    return rf"regexp_replace({text}, '\.0$', '')" if column.is_number else text

"""Convert tables to typed Parquet.

The staging pass parses each unambiguous value, and keeps the text of the others. Those are then resolved against the
whole column, and the rows are written a second time only if that changes a value or drops a row.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from mta_duck.errors import InputError
from mta_duck.inputs import non_data_rows
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.empty_cells import build_empty_conditions, build_empty_diagnostics
from mta_duck.inputs.parsers import flags, labels, numbers, times
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.readers.parquet import build_parquet_scan
from mta_duck.inputs.readers.rejected_lines import validate_rejected_lines
from mta_duck.inputs.roles import RoleMatch
from mta_duck.inputs.schema import ROLES, Kind
from mta_duck.inputs.staging import StagedInput, StagedTable
from mta_duck.inputs.table import FILE_COLUMN, Column, SourceTable
from mta_duck.storage.quoting import quote_identifier, quote_literal


def convert_tables(
    tables: Sequence[SourceTable], matches: Sequence[RoleMatch], context: ReadContext, label: str
) -> PreparedInput:
    """Return `tables` as one input, with an empty fingerprint."""
    kinds = {role: ROLES[context.input_name][role].kind for role in matches[0].columns}
    staged = StagedInput(context, label, [], {role: quote_identifier(role) for role in kinds})
    for table, match in zip(tables, matches, strict=True):
        file = str(context.allocate_path(".parquet"))
        _write_parquet(table.connection, _build_staging_query(table, match, kinds, context), file)
        staged.tables.append(StagedTable(table, match.columns, file))
        staged.diagnostics += table.diagnostics
        if table.delimiter:
            query = f"select {FILE_COLUMN}, count(*) from {build_parquet_scan([file])} group by all"
            row_counts = dict(context.connection.execute(query).fetchall())
            staged.diagnostics += validate_rejected_lines(table, row_counts, context)
    _resolve_values(staged, kinds)
    _convert_flag_to_counts(staged)
    if _has_list_path(tables[0], matches[0]):
        staged.expressions["steps"] = staged.expressions.pop("path")
    row_count = staged.count_rows()
    extras = {extra: f"extra_{index}" for index, extra in enumerate(matches[0].extras)}
    files, columns = _write_final_values(staged, list(extras.values()))
    return PreparedInput(
        label=label,
        files=files,
        relation=build_parquet_scan(files),
        columns=columns,
        extras=extras,
        is_local_time=staged.is_local_time,
        rows=row_count,
        fingerprint="",
        diagnostics=tuple(staged.diagnostics),
    )


def _write_final_values(staged: StagedInput, extra_columns: list[str]) -> tuple[tuple[str, ...], dict[str, str]]:
    """Return the files that hold the final values, and each role's column in them."""
    expressions = staged.expressions
    are_column_references = all(re.fullmatch(r'"[\w ]+"', expression) for expression in expressions.values())
    if staged.row_filter == "true" and are_column_references:
        columns = {role: expression.strip('"') for role, expression in expressions.items()}
        return tuple(table.file for table in staged.tables), columns
    file = str(staged.context.allocate_path(".parquet"))
    select_list = [*(f"{sql} as {quote_identifier(role)}" for role, sql in expressions.items()), *extra_columns]
    query = f"select {', '.join(select_list)} from {staged.relation} where {staged.row_filter}"
    _write_parquet(staged.context.connection, query, file)
    for table in staged.tables:
        Path(table.file).unlink()
    return (file,), {role: role for role in expressions}


def _write_parquet(connection: DuckDBPyConnection, query: str, file: str) -> None:
    # Error messages locate a row by its index. Large dictionaries and Bloom filters cost more than they save here.
    options = "format parquet, preserve_order true, dictionary_size_limit 2000, write_bloom_filter false"
    connection.execute(f"copy ({query}) to {quote_literal(file)} ({options})")


def _has_list_path(table: SourceTable, match: RoleMatch) -> bool:
    return "path" in match.columns and table.get_column(match.columns["path"]).type.endswith("[]")


def _build_staging_query(table: SourceTable, match: RoleMatch, kinds: Mapping[str, Kind], context: ReadContext) -> str:
    texts = {role: quote_identifier(f"{role} cell") for role in kinds}
    source_columns = [f"{_cast_to_text(table, match, role, kinds[role])} as {text}" for role, text in texts.items()]
    # Reports put "Total" in their first column, whether or not it has a role.
    first_cell = next((texts[role] for role, name in match.columns.items() if name == table.headers[0]), "first_cell")
    source_columns.append(f"{table.columns[0].sql if table.is_text else 'null'}::varchar as first_cell")
    passthrough = {FILE_COLUMN: FILE_COLUMN if table.file_labels else "null::varchar"}
    passthrough |= {f"extra_{index}": table.get_column(name).sql for index, name in enumerate(match.extras.values())}
    staged_columns, has_time = list(passthrough), "false"
    for role, kind in kinds.items():
        column = table.get_column(match.columns[role])
        if role == "path" and _has_list_path(table, match):
            passthrough["steps"] = f"{column.sql}::varchar[]"
            staged_columns += ["steps as path", 'null::varchar as "path text"']
        elif kind in ("time", "date"):
            time_columns, has_time = times.stage_time(role, texts[role], kind, context)
            staged_columns += time_columns
        elif kind in ("amount", "count"):
            staged_columns += numbers.stage_number(role, texts[role], kind, column.is_number or column.was_numeric)
        elif kind == "flag":
            staged_columns += flags.stage_flag(role, texts[role])
        elif kind == "integer":
            staged_columns += numbers.stage_integer(role, texts[role])
        else:
            staged_columns += labels.stage_label(role, texts[role], kind, table.is_text)
    # A partition value is the same in every row of a file, so it is no evidence that a row is data.
    headers = {role: name for role, name in match.columns.items() if not table.get_column(name).is_partition}
    staged_columns += non_data_rows.stage_row_type(texts, kinds, headers or match.columns, first_cell, has_time)
    source_columns += [f"{expression} as {name}" for name, expression in passthrough.items()]
    return f"select {', '.join(staged_columns)} from (select {', '.join(source_columns)} from {table.sql})"


def _cast_to_text(table: SourceTable, match: RoleMatch, role: str, kind: Kind) -> str:
    """Return SQL for the column of `role` as lossless text, so that one parser serves all file types."""
    column = table.get_column(match.columns[role])
    if role == "path" and _has_list_path(table, match):
        return f"array_to_string({column.sql}, '>')"
    if column.is_nested:
        raise InputError(
            f"{table.label}, column {column.header!r}: {role} needs one scalar value per row, not a list or a record. "
            f"Flatten it, or name another column with --column {role}=NAME."
        )
    if kind == "time" and match.date_column:
        date, time = f"{table.get_column(match.date_column).sql}::varchar", f"{column.sql}::varchar"
        return (
            rf"case when regexp_matches({time}, '^\s*\d\d?:') then trim({date}) || ' ' || trim({time}) else {time} end"
        )
    if kind in ("id", "text") and column.is_number and not column.is_integer:
        return _format_float_label(column)
    return f"{column.sql}::varchar"


def _format_float_label(column: Column) -> str:
    """Format 17.0 as 17. A value beyond the type's exact integer range gets an exponent, and is rejected as an id."""
    exact_limit = {"FLOAT": 2**24, "DOUBLE": 2**53}.get(column.type, 10**37)
    return f"""case when isnan({column.sql}::double) then null
        when abs({column.sql}) >= {exact_limit} then printf('%e', {column.sql}::double)
        when {column.sql} = trunc({column.sql}) then {column.sql}::hugeint::varchar else {column.sql}::varchar end"""


def _resolve_values(staged: StagedInput, kinds: Mapping[str, Kind]) -> None:
    measures: dict[str, Kind] = {role: kind for role, kind in kinds.items() if kind in ("amount", "count")}
    non_data_rows.drop_non_data_rows(staged)
    numbers.resolve_numbers(staged, measures)
    non_data_rows.drop_verified_totals(staged, list(measures))
    for role, kind in kinds.items():
        if kind in ("time", "date"):
            times.resolve_times(staged, role, kind)
        elif kind == "flag":
            flags.validate_flags(staged, role)
        elif kind == "integer":
            numbers.validate_integers(staged, role)
        elif kind in ("id", "text"):
            labels.resolve_labels(staged, role, kind)
    if conditions := build_empty_conditions(staged.context.input_name, staged.expressions):
        [counts] = staged.fetch_rows(", ".join(f"count(*) filter ({is_empty})" for is_empty in conditions.values()))
        empty_counts = dict(zip(conditions, counts, strict=True))
        staged.diagnostics += build_empty_diagnostics(staged.label, staged.tables[0].headers, empty_counts)


def _convert_flag_to_counts(staged: StagedInput) -> None:
    """Count each row of a path table that has the role `converted` as one journey."""
    if converted := staged.expressions.pop("converted", None):
        staged.expressions["total_conversions"] = f"coalesce({converted}, false)::integer"
        staged.expressions.setdefault("total_null", f"(not coalesce({converted}, false))::integer")

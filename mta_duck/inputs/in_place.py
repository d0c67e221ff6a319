"""Load Parquet files or a DuckDB relation without a copy, if every column has a valid type and valid values."""

from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import RoleMatch
from mta_duck.inputs.table import Column, SourceTable
from mta_duck.inputs.validation import TypedColumns, TypeFamily

_TYPE_FAMILIES: dict[str, TypeFamily] = {
    "VARCHAR": "text",
    "UUID": "text",
    "ENUM": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIMESTAMP WITH TIME ZONE": "timestamptz",
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), "timestamp"),
}


def load_in_place(input_name: str, table: SourceTable, match: RoleMatch, label: str) -> PreparedInput | None:
    """Return None if `table` requires conversion, which also reports any invalid value with its row."""
    if not table.is_readable_in_place or "converted" in match.columns:
        return None
    families = {column.header: _get_type_family(column) for column in table.columns}
    columns = TypedColumns(input_name, match, families, "duckdb")
    if columns.find_mistyped_role():
        return None
    result = columns.validate_values(
        lambda query: table.connection.execute(query).fetchall()[0],
        table.sql,
        label,
        files=list(table.file_labels),
        # Conversion decides whether spend with no channel is an unlabelled totals row.
        extra_conditions=[f"{columns.quote_column('channel')} is null"] if input_name == "spend" else [],
    )
    return None if result.invalid_counts or any(result.extra_counts) else result.prepared


def _get_type_family(column: Column) -> TypeFamily:
    if column.is_number:
        return "integer" if column.is_integer else "fractional"
    return "other" if column.is_nested else _TYPE_FAMILIES.get(column.type.partition("(")[0], "other")

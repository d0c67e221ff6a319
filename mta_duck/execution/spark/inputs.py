"""Match an input's roles and validate its values in one scan on the cluster. Columns must already be typed."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.execution.spark.sources import SparkSource, open_source
from mta_duck.execution.spark.sql import extract_root_cause, write_arrow_table
from mta_duck.inputs import PreparedInput, match_roles, prepare_input
from mta_duck.inputs.formats.dispatch import reject_raw_export
from mta_duck.inputs.prepared import PlainEvents
from mta_duck.inputs.roles import build_role_diagnostics
from mta_duck.inputs.validation import TypedColumns, TypeFamily, validate_row_count

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_TYPE_FAMILIES: dict[str, TypeFamily] = {
    **dict.fromkeys(("string", "varchar", "char"), "text"),
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "integer"),
    **dict.fromkeys(("decimal", "float", "double"), "fractional"),
    "boolean": "boolean",
    "date": "date",
    "timestamp_ntz": "timestamp",
    "timestamp": "timestamptz",
}


def prepare_spark_input(
    name: str, source: Any, settings: Settings, session: SparkSession, workspace: Path, staging_table: str
) -> PreparedInput:
    """Read the input `name` in place. A `source` that exists only on the driver is saved as `staging_table`."""
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    if name in ("spend", "experiments") and isinstance(source, str | Path) and Path(source).is_file():
        return _prepare_on_driver(name, str(source), settings, session, workspace, staging_table)
    label = str(source) if isinstance(source, str | Path) else f"{name} frame"
    try:
        spark_source = open_source(name, source, session, workspace, staging_table)
        label = spark_source.label
        return _validate_source(name, spark_source, settings, session)
    except (Py4JJavaError, PySparkException, PermissionError) as error:
        raise InputError(
            f"Spark cannot read {label}: {extract_root_cause(error)}. Check the input and the executors' access."
        ) from error


def _prepare_on_driver(
    name: str, file: str, settings: Settings, session: SparkSession, workspace: Path, staging_table: str
) -> PreparedInput:
    """Read `file` with DuckDB, which accepts every file type. Spend is small, and usually an ad platform's export."""
    with duckdb.connect() as connection:
        prepared = prepare_input(name, file, settings, connection, workspace)
        table = connection.sql(f"from {prepared.relation}").to_arrow_table()
    write_arrow_table(table.select(list(dict.fromkeys(prepared.columns.values()))), staging_table, session)
    return replace(prepared, files=(), relation=staging_table)


def _validate_source(name: str, source: SparkSource, settings: Settings, session: SparkSession) -> PreparedInput:
    label, frame = source.label, session.sql(f"select * from {source.relation}")
    if name == "events":
        reject_raw_export(frame.columns, label, settings)
    match = match_roles(name, frame.columns, settings, label)
    if "converted" in match.columns:
        raise InputError(f"{label} has one journey per row. Spark needs the columns total_conversions and total_null.")
    types = {column: data_type.partition("(")[0] for column, data_type in frame.dtypes}
    families = {column: _TYPE_FAMILIES.get(data_type, "other") for column, data_type in types.items()}
    columns = TypedColumns(name, match, families, "spark")
    if role := columns.find_mistyped_role():
        column = match.columns[role]
        raise InputError(
            f"{label}, column {column!r}: its type is {types[column]}, and the Spark engine reads only typed "
            f"columns. Cast it to {columns.get_rule(role).cast_type} in a view, and pass that view's name."
        )
    tagged_page_conditions = (
        [f"contains({columns.quote_column('landing_page')}, '=')"] if "landing_page" in match.columns else []
    )
    result = columns.validate_values(
        lambda query: session.sql(query).collect()[0], source.relation, label, extra_conditions=tagged_page_conditions
    )
    prepared = result.prepared
    if role := next(iter(result.invalid_counts), None):
        invalid_rows = frame.where(columns.build_invalid_condition(role) or "false")
        [(example,)] = invalid_rows.selectExpr(f"min(cast({columns.quote_column(role)} as string))").collect()
        raise InputError(
            f"{label}, column {match.columns[role]!r}: {example or 'an empty cell'} is not "
            f"{columns.get_rule(role).expected_value} ({result.invalid_counts[role]:,} of {prepared.rows:,} rows). "
            "Correct or remove those rows."
        )
    validate_row_count(prepared, name)
    diagnostics = (*source.diagnostics, *prepared.diagnostics, *build_role_diagnostics(frame.columns, match, label))
    prepared = replace(prepared, diagnostics=diagnostics)
    return PlainEvents(**vars(prepared), has_tagged_pages=any(result.extra_counts)) if name == "events" else prepared

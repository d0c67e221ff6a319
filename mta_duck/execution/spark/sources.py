"""Resolve an input to a Spark SQL relation: Parquet files, a catalog table, or the caller's data frame."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.execution.spark.sql import quote_spark_identifier, quote_spark_literal, write_arrow_table
from mta_duck.inputs import write_frame
from mta_duck.inputs.readers.discovery import InputFile, drop_duplicate_files, find_files
from mta_duck.inputs.readers.partitions import drop_shadowed_keys, infer_partition_type

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_URL_PATTERN = re.compile(r"\w\w+:/")
_TABLE_NAME_PATTERN = re.compile(r"(\w+|`[^`]+`)(\.(\w+|`[^`]+`)){0,2}")
# _metadata.file_path is a URI, in which "+" is not an encoded space.
_DIRECTORY_SQL = r"url_decode(replace(regexp_replace(_metadata.file_path, '^file:/+|/[^/]*$', ''), '+', '%2B'))"


@dataclass(frozen=True)
class SparkSource:
    relation: str  # the SQL that follows FROM
    label: str
    diagnostics: Sequence[Diagnostic] = ()


def open_source(name: str, source: Any, session: SparkSession, workspace: Path, staging_table: str) -> SparkSource:
    """Resolve `source`. A data frame, which exists only in this process, is saved as `staging_table`."""
    from pyspark.sql import DataFrame

    if isinstance(source, DataFrame):
        source.write.saveAsTable(staging_table, format="parquet")
        return SparkSource(staging_table, f"{name} frame")
    if not isinstance(source, str | os.PathLike):
        file = workspace / f"{name} frame.parquet"
        write_frame(source, file)
        write_arrow_table(_cast_to_spark_types(pq.read_table(file)), staging_table, session)
        return SparkSource(staging_table, file.name)
    location = os.fspath(source)
    if _URL_PATTERN.match(location):
        return SparkSource(f"parquet.{quote_spark_identifier(location)}", location.rstrip("/").rpartition("/")[2])
    if _TABLE_NAME_PATTERN.fullmatch(location) and not Path(location).exists():
        return SparkSource(_qualify_table_name(name, location, session), location)
    selection = drop_duplicate_files(find_files(name, location))
    return SparkSource(_build_parquet_relation(selection.files), selection.label, selection.diagnostics)


def _qualify_table_name(input_name: str, table_name: str, session: SparkSession) -> str:
    """Return the fully qualified name, which resolves to the same table inside a view."""
    from pyspark.errors import AnalysisException

    try:
        table = session.catalog.getTable(table_name)
    except AnalysisException as error:
        raise InputError(
            f"The {input_name} input {table_name!r} is neither a file nor a table in Spark's catalog. Check the name."
        ) from error
    if table.isTemporary:
        raise InputError(
            f"The {input_name} input {table_name!r} is a temporary view. "
            "Pass its data frame, or create a permanent view."
        )
    return ".".join(
        map(quote_spark_identifier, [table.catalog or "spark_catalog", *(table.namespace or ()), table.name])
    )


def _build_parquet_relation(files: Sequence[InputFile]) -> str:
    """Read exactly `files`, with a column for each partition key. Spark infers none from a list of files."""
    partition_keys = _validate_schemas(files)
    paths = [Path(os.path.normpath(file.path)) for file in files]
    scan = f"parquet.{quote_spark_identifier(_build_hadoop_glob(paths))}"
    partitions = {path.parent.as_posix().lstrip("/"): file.partition for path, file in zip(paths, files, strict=True)}
    partition_columns = []
    for key in partition_keys:
        values = {directory: partition[key] for directory, partition in partitions.items()}
        entries = ", ".join(
            f"{quote_spark_literal(directory)}, {'null' if value is None else quote_spark_literal(value)}"
            for directory, value in values.items()
        )
        value = f"cast(map({entries})[{_DIRECTORY_SQL}] as {infer_partition_type(values.values())})"
        partition_columns.append(f"{value} as {quote_spark_identifier(key)}")
    return f"(select *, {', '.join(partition_columns)} from {scan})" if partition_columns else scan


def _build_hadoop_glob(paths: Sequence[Path]) -> str:
    """Return a Hadoop glob that matches exactly `paths`."""
    common_directory = Path(os.path.commonpath([path.parent for path in paths]))

    def escape_glob(text: str) -> str:
        return re.sub(r"([\\*?\[\]{},])", r"\\\1", text)

    names = [escape_glob(path.relative_to(common_directory).as_posix()) for path in paths]
    if len(names) > 1 and any("/" in name for name in names):  # Hadoop then unescapes the names twice
        names = [escape_glob(name) for name in names]
    alternatives = names[0] if len(names) == 1 else "{" + ",".join(names) + "}"
    return f"file:{escape_glob(common_directory.as_posix())}/{alternatives}"


def _validate_schemas(files: Sequence[InputFile]) -> list[str]:
    """Return the partition keys. Reject files whose columns differ, since Spark would fill those with nulls."""
    expected_columns, expected_keys = _read_column_names(files[0])
    for file in files[1:]:
        columns, keys = _read_column_names(file)
        if mismatched_columns := sorted((columns ^ expected_columns) | (keys ^ expected_keys)):
            raise InputError(
                f"Only one of {files[0].label} and {file.label} has the column {mismatched_columns[0]!r}. "
                "All files of an input must have the same columns, in any order."
            )
    return sorted(expected_keys)


def _read_column_names(file: InputFile) -> tuple[set[str], set[str]]:
    """Return the stored columns and the partition keys."""
    try:
        names = pq.read_schema(file.path).names
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(
            f"{file.label} is not Parquet, and the Spark engine reads only Parquet and catalog tables. "
            "Convert it, or omit --engine."
        ) from error
    return set(names), set(drop_shadowed_keys(file.partition, names))


def _cast_to_spark_types(table: pa.Table) -> pa.Table:
    """Cast the nanosecond timestamps, dictionaries and null columns of `table`, which Spark does not support."""

    def get_spark_type(data_type: pa.DataType) -> pa.DataType:
        if pa.types.is_timestamp(data_type):
            return pa.timestamp("us", data_type.tz)
        if pa.types.is_dictionary(data_type):
            return data_type.value_type
        return pa.string() if pa.types.is_null(data_type) else data_type

    return table.cast(pa.schema([(field.name, get_spark_type(field.type)) for field in table.schema]), safe=False)

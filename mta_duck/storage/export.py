"""Export each result table to a file, in a subdirectory named after the file format.

All files are written to a staging directory before any is renamed to its destination. A manifest of SHA-256 digests
distinguishes exported files from files that the user added or modified.
"""

import csv
import hashlib
import io
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote as percent_encode

import duckdb

from mta_duck.domain.progress import ProgressCallback, ignore_progress
from mta_duck.errors import InputError, ResourceError
from mta_duck.storage.database import DATABASE_NAME, get_table_names, open_database, validate_database
from mta_duck.storage.publication import create_staging_directory, lock_directory, translate_output_errors
from mta_duck.storage.quoting import quote_identifier, quote_literal

FILE_FORMATS = ("parquet", "csv")

_STAGING_DIRECTORY_NAME = ".mta_export_scratch"
_MANIFEST_NAME = ".mta_digests"
# Matches the start of a spreadsheet formula. A spreadsheet whose delimiter is a semicolon or a tab also starts a cell
# after those, regardless of quoting. Escaped text is escaped again, so that distinct values stay distinct.
_FORMULA_PATTERN = r"(^|[;\t\r\n])(['\"\s]*[-=+@" + "\uff0d\uff1d\uff0b\uff20])"
_FORMULA_REPLACEMENT = r"\1'\2"


def export_tables(
    output_directory: str | Path, file_format: str = "parquet", progress: ProgressCallback = ignore_progress
) -> list[Path]:
    """Write every `mta_` table of the database in `output_directory` to its subdirectory `file_format`."""
    if file_format not in FILE_FORMATS:
        raise InputError(f"The export format cannot be {file_format!r}. Choose from: {', '.join(FILE_FORMATS)}")
    output_directory = Path(output_directory)
    database, export_directory = output_directory / DATABASE_NAME, output_directory / file_format
    if not database.is_file():
        raise InputError(f"There is no {database}. Run mta-duck first, or set --out to the output directory of a run.")
    if export_directory.is_file():
        raise InputError(f"{export_directory} is a file, and the export needs a directory at that path. Move it.")

    with (
        translate_output_errors(output_directory),
        lock_directory(output_directory, progress),
        open_database(database) as connection,
        create_staging_directory(output_directory.absolute() / _STAGING_DIRECTORY_NAME) as staging_directory,
    ):
        files = {
            table: export_directory / f"{percent_encode(table, safe=' ')}.{file_format}"
            for table in _get_exportable_tables(connection, database)
        }
        _validate_existing_files(export_directory, files.values())  # fail before the tables are written
        connection.execute("set temp_directory = ?", [str(staging_directory / "spill")])
        for index, (table, file) in enumerate(files.items()):
            progress(f"Writing {file.name}", index, len(files))
            _write_table(connection, table, staging_directory / file.name, file_format)
        _publish_files(list(files.values()), staging_directory, export_directory)
    return list(files.values())


def _get_exportable_tables(connection: duckdb.DuckDBPyConnection, database: Path) -> list[str]:
    validate_database(connection, database)
    tables = get_table_names(connection)
    if not tables or ("mta_run" in tables and connection.sql("from mta_run where not is_complete").fetchall()):
        raise InputError(f"{database} does not hold the tables of one complete run. Run again, then export.")
    return tables


def _write_table(connection: duckdb.DuckDBPyConnection, table: str, file: Path, file_format: str) -> None:
    # A base table is stored sorted. The row order of a view depends on the thread count.
    is_view = table in get_table_names(connection, "VIEW")
    query = f"from {quote_identifier(table)}" + (" order by all" if is_view else "")
    try:
        if file_format == "csv":
            _write_csv(connection, query, file)
        else:
            connection.execute(f"copy ({query}) to ? (format parquet)", [str(file)])
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise InputError(f"The view {table} references a missing table or column. Redefine or drop it.") from error
    except duckdb.OutOfMemoryException as error:
        raise ResourceError(f"There is not enough memory or disk space to export {table}.") from error


def _write_csv(connection: duckdb.DuckDBPyConnection, query: str, file: Path) -> None:
    relation = connection.sql(query)
    pattern, replacement = quote_literal(_FORMULA_PATTERN), quote_literal(_FORMULA_REPLACEMENT)
    expressions = [
        f"regexp_replace(cast({column} as varchar), {pattern}, {replacement}, 'g')"
        if column_type.id in ("varchar", "enum")
        else column
        for column, column_type in zip(map(quote_identifier, relation.columns), relation.types, strict=True)
    ]
    # Without a byte order mark, Excel decodes with the system code page. DuckDB can write one only as a `prefix`.
    header_buffer = io.StringIO()
    csv.writer(header_buffer, lineterminator="\n").writerow(
        re.sub(_FORMULA_PATTERN, _FORMULA_REPLACEMENT, column) for column in relation.columns
    )
    header = f"\N{BYTE ORDER MARK}{header_buffer.getvalue()}"
    options = f"format csv, header false, prefix {quote_literal(header)}, suffix '\n'"
    statement = f"copy (select {', '.join(expressions)} from ({query})) to ? ({options})"
    [(row_count,)] = connection.execute(statement, [str(file)]).fetchall()
    if row_count == 0:
        file.write_bytes(header.encode())  # the mandatory `suffix` would be a blank row


def _publish_files(files: list[Path], staging_directory: Path, export_directory: Path) -> None:
    previous_entries = _validate_existing_files(export_directory, files)
    new_entries = [_compute_manifest_entry(staging_directory / file.name) for file in files]
    export_directory.mkdir(exist_ok=True)
    # The manifest lists both exports until the last rename, so that an interrupted export can be repeated.
    _write_manifest([*previous_entries.values(), *new_entries], staging_directory, export_directory)
    for file in files:
        (staging_directory / file.name).replace(file)
    for stale_file in previous_entries.keys() - files:
        stale_file.unlink()
    _write_manifest(new_entries, staging_directory, export_directory)


def _validate_existing_files(export_directory: Path, destinations: Iterable[Path]) -> dict[Path, str]:
    """Return the manifest entry of each unmodified exported file. Raise InputError if a destination is another file."""
    manifest = export_directory / _MANIFEST_NAME
    manifest_entries = manifest.read_text(errors="replace").splitlines() if manifest.exists() else []
    exported_files = {
        file: entry
        for file in export_directory.glob("mta_*")
        if file.is_file() and (entry := _compute_manifest_entry(file)) in manifest_entries
    }
    for file in destinations:
        if file.exists() and file not in exported_files:
            raise InputError(f"{file} was not exported by mta-duck, or was modified since. Move it, and export again.")
    return exported_files


def _compute_manifest_entry(file: Path) -> str:
    with file.open("rb") as stream:
        return f"{hashlib.file_digest(stream, 'sha256').hexdigest()}  {file.name}"


def _write_manifest(entries: list[str], staging_directory: Path, export_directory: Path) -> None:
    staged_manifest = staging_directory / _MANIFEST_NAME
    staged_manifest.write_text("".join(f"{entry}\n" for entry in entries))
    staged_manifest.replace(export_directory / _MANIFEST_NAME)

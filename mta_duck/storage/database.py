"""Open and validate an output database."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from mta_duck.config import limits
from mta_duck.errors import InputError

DATABASE_NAME = "mta.duckdb"
WORK_SCHEMA = "main_mta_work"
# In the <head> of every report, so that a user's HTML file of the same name is never overwritten.
REPORT_MARKER = '<meta name="generator" content="mta-duck">'
# The DuckDB options of every connection that writes DATABASE_NAME.
CONNECTION_CONFIG: dict[str, Any] = {
    # The oldest storage version (64). The 1.x drivers in BI tools cannot open DuckDB 2.0's default.
    "storage_compatibility_version": "v1.0.0",
    "autoinstall_known_extensions": False,
    # Tables are written once, so merging their row groups only takes time.
    "max_vacuum_tasks": 0,
}

_LOCK_ERROR_PATTERN = re.compile("Could not set lock|file handle conflict")


@contextmanager
def open_database(path: Path, *, writable: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection whose default catalog, `mta`, is the file at `path`.

    The file is attached, because `duckdb.connect(path)` reuses any open instance, even if the file was since replaced.
    """
    with create_path_alias(path) as alias, duckdb.connect(config=CONNECTION_CONFIG) as connection:
        try:
            connection.execute(f"attach ? as mta (type duckdb, read_only {not writable})", [str(alias)])
        except duckdb.Error as error:
            if _LOCK_ERROR_PATTERN.search(str(error)):
                raise InputError(
                    f"Another process has {path} open for writing. Close that connection, or make it read-only."
                ) from error
            raise _create_foreign_database_error(path) from error
        connection.execute("use mta")
        yield connection


@contextmanager
def create_path_alias(database: Path) -> Iterator[Path]:
    """Yield a path to `database` that DuckDB does not rewrite.

    DuckDB expands a leading ~, and 2.0 replaces a backslash with a slash on POSIX too, except in a symlink's target.
    """
    database = database.absolute()
    if os.name == "nt" or "\\" not in str(database.parent):
        yield database
        return
    with tempfile.TemporaryDirectory() as temporary_directory:
        symlink = Path(temporary_directory, "directory")
        symlink.symlink_to(database.parent)
        yield symlink / database.name


def get_table_names(connection: duckdb.DuckDBPyConnection, table_type: str = "%") -> list[str]:
    """Return the sorted names of the `mta_` relations in `main`. `table_type` is 'BASE TABLE', 'VIEW' or '%' (both)."""
    rows = connection.execute(
        """select table_name from information_schema.tables
        where table_catalog = 'mta' and table_schema = 'main' and starts_with(table_name, 'mta_') and table_type like ?
        order by table_name""",
        [table_type],
    ).fetchall()
    return [name for (name,) in rows]


def validate_database(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Raise InputError unless the database has WORK_SCHEMA and a format_version of at most FORMAT_VERSION."""
    schemas = connection.execute("select schema_name from duckdb_schemas() where database_name = 'mta'").fetchall()
    if (WORK_SCHEMA,) not in schemas:
        raise _create_foreign_database_error(path)
    if "mta_run" in get_table_names(connection):
        [(format_version,)] = connection.execute("select max(format_version) from mta_run").fetchall()
        if (format_version or 0) > limits.FORMAT_VERSION:
            raise InputError(
                f"{path} has format_version {format_version}, from a later mta-duck; this release supports up to "
                f"{limits.FORMAT_VERSION}. Upgrade, or choose another --out."
            )


def _create_foreign_database_error(path: Path) -> InputError:
    return InputError(f"{path} is not a database of mta-duck. Move it, or choose another --out.")

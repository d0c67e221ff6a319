"""Replace the results in an output directory atomically.

A run writes to a copy of the database in a staging directory, which is then renamed over the original. A failure
before the rename leaves the previous results unchanged, and open readers keep their snapshot.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import duckdb
import filelock

from mta_duck.domain.progress import ProgressCallback
from mta_duck.errors import DISK_FULL_MESSAGE, InputError, ResourceError, parse_resource_error
from mta_duck.storage.database import DATABASE_NAME, REPORT_MARKER, open_database, validate_database

_STAGING_DIRECTORY_NAME = ".mta_scratch"


@dataclass(frozen=True)
class StagingPaths:
    """The paths that a run writes to."""

    database: Path  # initially a copy of the previous database, if one exists
    report: Path  # if the run does not write it, the previous report is deleted as stale


@contextmanager
def stage_output(output_directory: Path, report_name: str, progress: ProgressCallback) -> Iterator[StagingPaths]:
    """Lock `output_directory` and yield staging paths. Publish them if the block exits without an exception."""
    database, report = output_directory / DATABASE_NAME, output_directory / report_name
    with (
        translate_output_errors(output_directory),
        lock_directory(output_directory, progress),
        create_staging_directory(output_directory / _STAGING_DIRECTORY_NAME) as staging_directory,
    ):
        staging = StagingPaths(staging_directory / DATABASE_NAME, staging_directory / report_name)
        _validate_existing_report(report)
        with _copy_and_lock_database(database, staging.database) if database.exists() else nullcontext():
            yield staging
            for file in (staging.database, staging.report):
                _sync_file(file)
        _publish_staging(staging, database, report)


@contextmanager
def translate_output_errors(output_directory: Path) -> Iterator[None]:
    """Raise ResourceError for exhausted memory or disk space, and InputError if `output_directory` is not writable."""
    try:
        yield
    except (MemoryError, OSError, duckdb.Error) as error:
        if resource_error := parse_resource_error(f"{type(error).__name__}: {error}"):
            raise resource_error from error
        if isinstance(error, PermissionError | NotADirectoryError | FileExistsError | IsADirectoryError):
            raise InputError(f"Cannot write to {output_directory}: {error.strerror}. Choose another --out.") from error
        raise


@contextmanager
def lock_directory(directory: Path, progress: ProgressCallback) -> Iterator[None]:
    """Create `directory` and lock it exclusively. The operating system releases the lock if the process is killed."""
    directory.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(directory / ".mta_lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        progress("Waiting for another run to unlock the output directory", 0, 1)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def create_staging_directory(directory: Path) -> Iterator[Path]:
    """Create `directory`, replacing one that a killed process left, and delete it on exit."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


@contextmanager
def _copy_and_lock_database(database: Path, destination: Path) -> Iterator[None]:
    """Copy `database`, then hold a read lock on it: the rename would discard any concurrent write."""
    with open_database(database) as connection:
        validate_database(connection, database)
    if _get_wal_path(database).exists():
        # A writer exited without a checkpoint. Its write-ahead log would corrupt the replacement file.
        with open_database(database, writable=True) as connection:
            connection.execute("checkpoint")
    modified_at = database.stat().st_mtime_ns
    # Closing any descriptor of a file releases this process's POSIX lock on it, so the copy must precede the lock.
    shutil.copy(database, destination)
    with open_database(database):
        if database.stat().st_mtime_ns != modified_at or _get_wal_path(database).exists():
            raise InputError(f"Another process is writing to {database}. Close that connection, and run again.")
        yield


def _validate_existing_report(report: Path) -> None:
    if report.exists():
        with report.open("rb") as stream:
            if REPORT_MARKER.encode() not in stream.read(1024):
                raise InputError(f"{report} is not a report of mta-duck. Move it, or choose another --out.")


def _sync_file(file: Path) -> None:
    if file.exists():
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())


def _publish_staging(staging: StagingPaths, database: Path, report: Path) -> None:
    if _get_wal_path(staging.database).exists():
        # DuckDB keeps the write-ahead log if its checkpoint fails, which happens when the disk is full.
        raise ResourceError(DISK_FULL_MESSAGE)
    _get_wal_path(database).unlink(missing_ok=True)  # exists only if its database was deleted
    staging.database.replace(database)
    if staging.report.exists():
        staging.report.replace(report)
    else:
        report.unlink(missing_ok=True)


def _get_wal_path(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")

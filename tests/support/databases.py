"""Inspect and lock database files."""

import subprocess
import sys
from contextlib import contextmanager

import duckdb

OLDEST_STORAGE_VERSION = 64  # DuckDB 0.9 to 1.1


def read_storage_version(database):
    """Return the version in the file header, which follows an 8-byte checksum and the magic bytes DUCK."""
    with database.open("rb") as stream:
        header = stream.read(20)
    assert header[8:12] == b"DUCK"
    return int.from_bytes(header[12:], "little")


def execute_sql(database, sql, parameters=None):
    """Execute `sql` on a writable connection with DuckDB's default options, and return the rows."""
    with duckdb.connect(database) as connection:
        return connection.execute(sql, parameters).fetchall()


@contextmanager
def connect_in_subprocess(database, read_only, statement="select 1"):
    """Execute `statement` in another process that keeps `database` open, and kill that process on exit."""
    script = f"""
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only={read_only})
connection.execute(sys.argv[2])
print("connected", flush=True)
input()
"""
    command = [sys.executable, "-c", script, database, statement]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "connected\n"
            yield
        finally:
            process.kill()

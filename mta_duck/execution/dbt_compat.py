"""Every use of a name that dbt does not document."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

PARTIAL_PARSE_FILE_NAME = "partial_parse.msgpack"


def close_duckdb_connections() -> None:
    """Release the lock on the database file, which dbt-duckdb holds until the process exits."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    if DuckDBConnectionManager._ENV is not None:
        DuckDBConnectionManager._ENV.close()
    DuckDBConnectionManager.close_all_connections()


@contextmanager
def cache_empty_table() -> Iterator[None]:
    """dbt builds an immutable empty result per statement, with two date parsers each: a sixth of a small run."""
    from dbt_common.clients import agate_helper

    original = agate_helper.empty_table
    agate_helper.empty_table = cache(original)
    try:
        yield
    finally:
        agate_helper.empty_table = original

"""Insert a model's rows one batch at a time, with a batch on each core. mta_batched_table calls this."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

from duckdb import DuckDBPyConnection

_MAX_WORKERS = 8

type Batch = Mapping[str, Any]


def insert_batches(
    connection: DuckDBPyConnection, table: str, query: str, batch_query: str, buffered_relation: str | None
) -> None:
    """Insert `query` once per row of `batch_query`, whose columns it reads as the variables mta_<column>.

    `batch_query` may read the variable mta_workers. `buffered_relation` is evaluated once for all batches.
    """
    [(thread_count,)] = connection.execute("select current_setting('threads')").fetchall()
    worker_count = min(thread_count, _MAX_WORKERS)
    _set_variables(connection, {"workers": worker_count})
    batches = connection.sql(batch_query).to_arrow_table().to_pylist()
    with ExitStack() as stack:
        if buffered_relation and len(batches) > 1:
            query = query.replace(
                buffered_relation, stack.enter_context(_buffer_relation(connection, buffered_relation))
            )
        cursors = [connection, *(stack.enter_context(connection.cursor()) for _ in batches[1:worker_count])]
        _insert_concurrently(f"insert into {table} by name ({query}\n)", cursors, iter(batches))


def _set_variables(cursor: DuckDBPyConnection, batch: Batch) -> None:
    for name, value in batch.items():
        cursor.execute(f"set variable mta_{name} = ?", [value])


def _insert_concurrently(statement: str, cursors: list[DuckDBPyConnection], batches: Iterator[Batch]) -> None:
    """The first error interrupts every cursor. That includes Ctrl-C, on which dbt interrupts only its own."""
    errors: list[Exception] = []

    def consume_batches(cursor: DuckDBPyConnection) -> None:
        try:
            while not errors and (batch := next(batches, None)):
                _set_variables(cursor, batch)
                cursor.execute(statement)
        except Exception as error:
            errors.append(error)
            for other_cursor in cursors:
                other_cursor.interrupt()

    with ThreadPoolExecutor(len(cursors)) as pool:
        pool.map(consume_batches, cursors)
    if errors:
        raise errors[0]


@contextmanager
def _buffer_relation(connection: DuckDBPyConnection, relation: str) -> Iterator[str]:
    """Yield an in-memory copy, which can spill to disk. A temporary table would be invisible to the other cursors."""
    database = f"mta_buffer_{uuid4().hex}"
    connection.execute(f"attach ':memory:' as {database}")
    try:
        connection.execute(f"create table {database}.buffer as from {relation}")
        yield f"{database}.buffer"
    finally:
        connection.execute(f"detach {database}")

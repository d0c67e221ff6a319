"""Inserting in batches gives the whole query's rows, and leaves the database's settings and attachments unchanged."""

import threading

import duckdb
import pytest

from mta_duck.execution.batches import insert_batches

QUERY = "select id, id * id as square from numbers where id between getvariable('mta_low') and getvariable('mta_high')"
BATCHES = "select min(id) as low, max(id) as high from numbers group by id // 70"


@pytest.fixture
def connection():
    with duckdb.connect(config={"threads": 3}) as connection:
        connection.execute("create view numbers as select range + 1 as id, random() as draw from range(1000)")
        connection.execute("create table squares (id bigint, square double)")
        yield connection
        assert connection.sql("select current_setting('threads')").fetchall() == [(3,)]
        assert connection.sql("select count(*) from duckdb_databases() where not internal").fetchall() == [(1,)]


@pytest.mark.parametrize("buffered_relation", [None, "numbers"])
def test_every_row_is_inserted_once(connection, buffered_relation):
    insert_batches(connection, "squares", QUERY, BATCHES, buffered_relation)
    assert connection.sql("from squares order by id").fetchall() == [(n, n * n) for n in range(1, 1001)]


def test_the_buffered_relation_is_evaluated_once(connection):
    """Each evaluation of the view gives new draws."""
    insert_batches(connection, "squares", "select max(draw) as square from numbers", BATCHES, "numbers")
    assert connection.sql("select count(*), count(distinct square) from squares").fetchall() == [(15, 1)]


def test_no_batches_insert_no_rows(connection):
    insert_batches(connection, "squares", QUERY, f"{BATCHES} having false", None)
    assert connection.table("squares").shape == (0, 2)


def test_the_error_of_a_batch_is_raised(connection):
    failing_query = QUERY.replace("id * id", "if(id = 500, error('planted'), id)")
    with pytest.raises(duckdb.InvalidInputException, match="planted"):
        insert_batches(connection, "squares", failing_query, BATCHES, "numbers")


def test_the_batch_query_reads_the_worker_count(connection):
    insert_batches(connection, "squares", QUERY, "select 2 as low, getvariable('mta_workers') as high", None)
    assert connection.sql("from squares order by id").fetchall() == [(2, 4), (3, 9)]


def test_interrupting_the_connection_stops_every_batch(connection):
    """Each batch would run for hours."""
    barrier = threading.Barrier(3, action=connection.interrupt)
    waited_batches = set()

    def wait_for_all_batches(number: int, batch: int) -> int:
        if batch not in waited_batches:
            waited_batches.add(batch)
            barrier.wait(60)
        return number

    connection.create_function("wait_for_all_batches", wait_for_all_batches, side_effects=True)
    query = "select sum(wait_for_all_batches(range, getvariable('mta_low'))) as id from range(1000000000000)"
    with pytest.raises(duckdb.InterruptException):
        insert_batches(connection, "squares", query, BATCHES, None)

"""DuckDB 1.x drivers can query the output database, and a database of format version 1 remains usable.

MTA_OLD_DUCKDB is a directory that holds an old driver, from `pip install --target DIRECTORY duckdb==1.4.2`.
"""

import csv
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import mta_duck
from mta_duck.simulate import Shop, demo, write_shop
from mta_duck.storage.database import DATABASE_NAME, get_table_names, open_database
from mta_duck.storage.export import export_tables
from tests.support.databases import OLDEST_STORAGE_VERSION, read_storage_version

# Fetches the rows, because count(*) would not evaluate the columns of a view.
COUNT_ROWS_SCRIPT = """
import duckdb, json, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
row_counts = {table: len(connection.table(table).fetchall()) for table in sys.argv[2:]}
print(json.dumps([duckdb.__version__, row_counts]))
"""


def run_pipeline(input_directory, output_directory, methods):
    files = write_shop(Shop(user_count=2_000), input_directory)
    settings = demo.SETTINGS | {"methods": methods, "bootstrap": 20, "imputations": 2}
    return mta_duck.run(events=files["events"], spend=files["spend"], out=output_directory, settings=settings)


def extract_format_1_database(reference, output_directory):
    database = output_directory / DATABASE_NAME
    database.write_bytes(gzip.decompress((reference / "data/stored/format-1.duckdb.gz").read_bytes()))
    return database


def count_rows(database):
    with open_database(database) as connection:
        return {table: len(connection.table(table)) for table in get_table_names(connection)}


@pytest.fixture(scope="module")
def new_database(tmp_path_factory):
    directory = tmp_path_factory.mktemp("new")
    return run_pipeline(directory, directory / "out", ["last_touch", "time_decay", "markov", "shapley"]).database


@pytest.fixture(scope="module")
def format_1_database(reference, tmp_path_factory):
    return extract_format_1_database(reference, tmp_path_factory.mktemp("format_1"))


@pytest.fixture(scope="module")
def rerun_database(reference, tmp_path_factory):
    """The format 1 database after a run on other inputs."""
    database = extract_format_1_database(reference, tmp_path_factory.mktemp("rerun"))
    return run_pipeline(tmp_path_factory.mktemp("inputs"), database.parent, ["last_touch", "shapley"]).database


@pytest.mark.parametrize("fixture_name", ["new_database", "rerun_database"])
def test_header_has_the_oldest_storage_version(fixture_name, request):
    assert read_storage_version(request.getfixturevalue(fixture_name)) == OLDEST_STORAGE_VERSION


@pytest.mark.skipif(not os.environ.get("MTA_OLD_DUCKDB"), reason="MTA_OLD_DUCKDB is not set")
@pytest.mark.parametrize("fixture_name", ["new_database", "rerun_database"])
def test_old_driver_queries_every_mart(fixture_name, request):
    database = request.getfixturevalue(fixture_name)
    expected_row_counts = count_rows(database)
    process = subprocess.run(
        [sys.executable, "-c", COUNT_ROWS_SCRIPT, database, *expected_row_counts],
        env=os.environ | {"PYTHONPATH": str(Path(os.environ["MTA_OLD_DUCKDB"]).resolve())},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    driver_version, row_counts = json.loads(process.stdout)
    assert driver_version.startswith("1.")
    assert row_counts == expected_row_counts
    assert row_counts["mta_touch_credits"] > 0


def test_format_1_database_opens_in_results(format_1_database):
    results = mta_duck.Results(format_1_database.parent)
    assert results.run.loc[0, ["format_version", "conversions"]].tolist() == [1, 450]
    assert {table: len(frame) for table, frame in results.items()} == count_rows(format_1_database)
    assert results.journeys["conversions"].sum() == 450


def test_format_1_database_exports_every_row_of_every_table(format_1_database):
    parquet_files, csv_files = (
        {file.stem: file for file in export_tables(format_1_database.parent, file_format)}
        for file_format in ("parquet", "csv")
    )
    with duckdb.connect(format_1_database, read_only=True) as connection:
        tables = {name for (name,) in connection.sql("show tables").fetchall()} - {"analyst_notes", "shapley_credit"}
        assert parquet_files.keys() == csv_files.keys() == tables > {"mta_attribution", "mta_touch_credits"}
        for table in tables:
            expected = connection.table(table).order("all")
            with csv_files[table].open(encoding="utf-8-sig", newline="") as stream:
                assert next(csv.reader(stream)) == expected.columns
            exported_relations = (
                connection.from_arrow(pq.ParquetFile(parquet_files[table]).read()),
                connection.read_csv(str(csv_files[table]), header=True, dtype=list(map(str, expected.types))),
            )
            for exported in exported_relations:
                pd.testing.assert_frame_equal(exported.order("all").df(), expected.df(), rtol=1e-12, obj=table)


def test_rerun_preserves_the_user_table_and_view_of_a_format_1_database(format_1_database, rerun_database):
    with open_database(format_1_database) as original, open_database(rerun_database) as rerun:
        assert rerun.table("analyst_notes").fetchall() == original.table("analyst_notes").fetchall() != []
        [(conversions,)] = rerun.sql("select conversions from mta_run").fetchall()
        assert conversions != 450
        assert rerun.sql("select sum(conversions) from shapley_credit").fetchall() == [(pytest.approx(conversions),)]

"""Complete runs on Spark, compared with the same runs on DuckDB."""

import json
import logging
import os
import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.config.methods import METHODS
from mta_duck.errors import ResourceError
from mta_duck.execution.spark import models
from mta_duck.storage.database import WORK_SCHEMA, open_database
from tests.integration.spark import edge_cases
from tests.integration.spark.comparison import assert_tables_equal
from tests.integration.spark.conftest import MASTER

SETTINGS = {
    "methods": list(METHODS),
    "columns": {"events.channel": edge_cases.CHANNEL_COLUMN},
    "timezone": "Europe/Berlin",
    "start_date": "2026-03-03",
    "lookback_days": 10.1,
    "direct_landing_pages": ["/", "/account"],
    "covariates": ["device"],
    "confounders": ["existing_customer"],
    "markov_order": 2,
    "imputations": 2,
    "bootstrap": 10,
    "bags": 10,
}
MINIMAL_SETTINGS = {"bootstrap": 0, "direct_variants": ["recorded"], "direct_variant": "recorded"}
EVENT_MARTS = {"mta_sessions", "mta_journeys", "mta_touch_credits"}
EVENT_WORK_TABLES = {"stg_mta_orders", "stg_mta_users", "mta_timeline", "mta_journey_paths", "mta_user_days"}


def read_table(results, name):
    with open_database(results.database) as connection:
        return connection.sql(f"from {name}").to_arrow_table()


def assert_marts_equal(spark, schema, duckdb_results):
    assert {row.tableName for row in spark.sql(f"show tables in {schema}").collect()} == set(duckdb_results)
    for name in duckdb_results:
        assert_tables_equal(name, spark.table(f"{schema}.{name}").toArrow(), read_table(duckdb_results, name))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return edge_cases.write_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module")
def duckdb_results(inputs, tmp_path_factory):
    return mta_duck.run(**inputs, **SETTINGS, out=tmp_path_factory.mktemp("duckdb"), report=False)


@pytest.fixture(scope="module")
def spark_results(spark, inputs, tmp_path_factory):
    return mta_duck.run(**inputs, **SETTINGS, out=tmp_path_factory.mktemp("output"), engine="spark", master=MASTER)


def test_the_events_contain_every_edge_case(duckdb_results):
    expected_checks = {"unknown_touches", "conversions_with_ties", "further_conversions", "repeated_conversion_ids"}
    assert expected_checks | {"merged_spellings", "expired_touches"} <= set(duckdb_results.diagnostics["check_name"])
    channels = set(duckdb_results.attribution["channel"])
    assert len(channels) > 64
    assert {edge_cases.CHANNEL_NAMES[f"Partner {number}"] for number in range(11, 19)} <= channels


def test_the_user_ids_have_hash_collisions_on_both_engines(spark, duckdb_results):
    user_ids = read_table(duckdb_results, "mta_journeys").select(["user_id"]).drop_null()
    counts = "count(distinct user_id)", "count(distinct hash(user_id))"
    for id_count, hash_count in (
        duckdb.from_arrow(user_ids).aggregate(", ".join(counts)).fetchall()[0],
        spark.createDataFrame(user_ids).selectExpr(*counts).first(),
    ):
        assert hash_count < id_count


def test_both_executors_write_shuffle_data(spark, spark_results):
    summaries = spark.sparkContext._jsc.sc().statusStore().executorList(True)
    executors = [summary for summary in map(summaries.apply, range(summaries.size())) if summary.id() != "driver"]
    assert [executor.totalShuffleWrite() > 0 for executor in executors] == [True, True]
    assert all(executor.hostPort().startswith(("127.0.0.1:", "localhost:")) for executor in executors)


def test_no_model_shuffles_events_to_a_single_partition(spark, spark_results):
    executions = spark._jsparkSession.sharedState().statusStore().executionsList()
    plans = [executions.apply(index).physicalPlanDescription() for index in range(executions.size())]
    table_names = set()
    for plan in plans:
        exchange_ids = re.findall(r"\((\d+)\) Exchange\nInput.*\nArguments: SinglePartition", plan)
        # A partial aggregate sends only one row per partition.
        if any(re.search(rf"Exchange \({id_}\).*\n(?!.*Aggregate)", plan) for id_ in exchange_ids):
            table_names.update(re.findall(r"Arguments: file:\S+_mta_work\.db/(\w+)", plan))
    assert "mta_recorded_paths" in table_names  # It numbers the distinct paths in a global order.
    assert table_names.isdisjoint(EVENT_WORK_TABLES)


def test_every_mart_equals_that_of_duckdb(spark, spark_results, duckdb_results):
    assert_marts_equal(spark, "mta", duckdb_results)


def test_the_output_directory_has_the_report_and_the_small_marts(spark_results, duckdb_results):
    assert set(spark_results) == set(duckdb_results) - EVENT_MARTS - {"mta_paths"}
    for name in spark_results:
        assert_tables_equal(name, read_table(spark_results, name), read_table(duckdb_results, name))
    assert json.loads(spark_results["mta_run"]["settings"][0])["engine"] == "spark"
    assert "Paid Search" in spark_results.database.with_name("report.html").read_text()


def test_a_path_table_gives_equal_marts_and_the_callers_state_is_restored(spark, tmp_path):
    separator, names = "|\\E.", list(edge_cases.CHANNEL_NAMES.values())
    rng = np.random.default_rng(0)
    paths = [separator.join(rng.choice(names, rng.integers(0, 5))) for _ in range(200)]
    table = pd.DataFrame({"path": paths, "total_conversions": rng.random(200), "total_null": rng.integers(0, 9, 200)})
    arguments = {"paths": table, "path_separator": separator, "exclude_channels": ["NULL"], "report": False}
    arguments |= MINIMAL_SETTINGS
    duckdb_results = mta_duck.run(**arguments, out=tmp_path / "duckdb")

    def get_caller_state():
        return dict(os.environ), logging.root.level, logging.root.handlers[:], spark.conf.getAll

    expected_state = get_caller_state()
    mta_duck.run(**arguments, out=tmp_path / "spark", engine="spark", spark_schema="from_paths")
    assert get_caller_state() == expected_state

    assert_marts_equal(spark, "from_paths", duckdb_results)
    assert spark.table("from_paths.mta_paths").count() > 100
    for name in EVENT_MARTS:
        actual = spark.table(f"from_paths.{name}").toArrow()
        assert (actual.num_rows, actual.schema.types) == (0, read_table(duckdb_results, name).schema.types), name


def test_raw_sources_give_equal_paths_and_a_failed_run_keeps_the_marts(spark, spark_results, tmp_path, monkeypatch):
    """memory_limit makes the Spark run fail once mta_recorded_paths is built."""
    events, conversions = edge_cases.build_raw_inputs()
    spark.sql("create schema lake")
    spark.createDataFrame(events).write.saveAsTable("lake.events")
    settings = {"timezone": "America/New_York", "covariates": ["week"], "methods": ["last_touch"], **MINIMAL_SETTINGS}
    captured_paths = []

    def capture_paths(paths, *arguments, validate=models.validate_path_memory):
        captured_paths.append(paths.toArrow())
        validate(paths, *arguments)

    monkeypatch.setattr(models, "validate_path_memory", capture_paths)
    expected_schemas = spark.sql("show schemas").collect()
    with pytest.raises(ResourceError, match=r"distinct paths need about .* of driver memory"):
        mta_duck.run(
            events="lake.events",
            conversions=spark.createDataFrame(conversions),
            out=spark_results.database.parent,
            engine="spark",
            memory_limit="1KB",
            **settings,
        )
    duckdb_results = mta_duck.run(
        events=events.to_pandas(), conversions=conversions.to_pandas(), out=tmp_path, report=False, **settings
    )
    expected_paths = read_table(duckdb_results, f"{WORK_SCHEMA}.mta_recorded_paths")
    assert len(expected_paths) > 100
    assert_tables_equal("mta_recorded_paths", captured_paths[0], expected_paths)

    assert spark.sql("show schemas").collect() == expected_schemas
    for name in ("mta_run", "mta_attribution", "mta_cohorts"):
        assert_tables_equal(name, spark.table(f"mta.{name}").toArrow(), read_table(spark_results, name))
    assert spark.table("mta.mta_run").first().run_id == spark_results["mta_run"]["run_id"][0]

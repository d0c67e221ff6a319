"""Publishing replaces all marts or none, and never changes a relation that mta-duck did not create."""

import pytest

from mta_duck.errors import InputError
from mta_duck.execution.spark import catalog


def publish_constant(spark, schema, output_directory, value):
    """Publish a view and a table that contain `value`, and return the run schema."""
    with catalog.create_run_schema(spark, schema, output_directory) as run_schema:
        relation = f"{run_schema}.constant"
        spark.sql(f"create view {relation} as select {value} as value")
        marts = [catalog.Mart(name, relation, name == "mta_a", "It's a \\") for name in ("mta_a", "mta_run")]
        catalog.publish_marts(spark, marts, schema, run_schema)
    return run_schema


def read_catalog_state(spark, schema):
    """Return the value in each relation of `schema`, and the names of its run schemas."""
    names = [row.tableName for row in spark.sql(f"show tables in {schema}").collect()]
    schemas = spark.sql(f"show schemas like '{schema}_run_*'").collect()
    run_schemas = {name.removesuffix(catalog.WORK_SCHEMA_SUFFIX) for (name,) in schemas}
    return {name: spark.table(f"{schema}.{name}").first().value for name in names}, run_schemas


def test_a_run_replaces_the_previous_marts_and_an_interrupted_rename_rolls_back(spark, tmp_path, monkeypatch):
    spark.sql("create schema shop_run_unowned")
    publish_constant(spark, "shop", tmp_path / "first", 1)
    second_schema = publish_constant(spark, "shop", tmp_path / "second", 2)
    expected = {"mta_a": 2, "mta_run": 2}, {second_schema, "shop_run_unowned"}
    assert read_catalog_state(spark, "shop") == expected

    def interrupt_last_rename(query, execute=spark.sql):
        if "mta_run__new rename" in query:
            raise KeyboardInterrupt
        return execute(query)

    monkeypatch.setattr(spark, "sql", interrupt_last_rename)
    with pytest.raises(KeyboardInterrupt):
        publish_constant(spark, "shop", tmp_path / "second", 3)
    assert read_catalog_state(spark, "shop") == expected


def test_a_relation_without_the_owner_property_is_not_replaced(spark, tmp_path):
    spark.sql("create schema analytics")
    spark.sql("create view analytics.mta_a as select 7 as value")
    with pytest.raises(InputError, match=r"analytics\.mta_a is not a table of mta-duck"):
        publish_constant(spark, "analytics", tmp_path, 1)
    assert read_catalog_state(spark, "analytics") == ({"mta_a": 7}, set())

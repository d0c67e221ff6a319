"""The pipeline on Spark: the same dbt models and fits as on DuckDB, for events that exceed one machine's capacity."""

from mta_duck.execution.spark.pipeline import build_on_spark

__all__ = ["build_on_spark"]

"""Run the dbt project on DuckDB or on Spark."""

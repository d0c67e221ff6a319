name: mta_duck
version: 0.1.0
config-version: 2
require-dbt-version: [">=1.12.0", "<2.0.0"]
profile: mta_duck

model-paths: [models]
macro-paths: [macros]
test-paths: [tests/dbt]
clean-targets: [target]

flags:
  send_anonymous_usage_stats: false

models:
  mta_duck:
    +materialized: table
    +file_format: parquet  # on Spark
    marts:
      # Spark infers narrower integer types, so the declared types hold on DuckDB.
      +contract: {enforced: "{{ (target.type == 'duckdb') | as_bool }}"}
      +persist_docs: {relation: "{{ (target.type == 'duckdb') | as_bool }}"}

on-run-start: "{{ mta_duck.mark_run_incomplete() }}"

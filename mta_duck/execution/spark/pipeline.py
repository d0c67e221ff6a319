"""Build every table of a run on Spark, and copy the small ones to a DuckDB file for the report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mta_duck.config.compatibility import resolve_methods
from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.settings import Settings
from mta_duck.domain.progress import ProgressCallback, ignore_progress
from mta_duck.errors import InputError, ResourceError
from mta_duck.execution.isolation import isolate_dbt
from mta_duck.execution.spark import catalog
from mta_duck.execution.spark.catalog import Mart
from mta_duck.execution.spark.inputs import prepare_spark_input
from mta_duck.execution.spark.models import build_models
from mta_duck.execution.spark.session import LOG_NAME, open_session
from mta_duck.execution.spark.sql import extract_root_cause
from mta_duck.inputs import build_run_config
from mta_duck.storage.database import WORK_SCHEMA, get_table_names, open_database
from mta_duck.storage.quoting import quote_literal

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_MARTS_DIRECTORY = PROJECT_DIR / "models" / "marts"
# The other views scale with the events or with the paths of every draw, and are not copied.
_SMALL_VIEWS = ("mta_transitions", "mta_cohorts")
_REPORT_WORK_TABLES = ("mta_channels", "mta_recorded_paths")


@contextmanager
def build_on_spark(
    database: Path,
    inputs: Mapping[str, Any],
    settings: Settings,
    output_directory: Path,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[None]:
    """Build the marts and copy the small ones to `database`. Publish them on Spark if the `with` block succeeds."""
    workspace, log_file = database.resolve().parent, output_directory / LOG_NAME
    settings = resolve_methods(settings, inputs)
    if settings.format:
        raise InputError(f"The Spark engine cannot read the format {settings.format}. Flatten the export in a view.")
    progress("Starting Spark", 0, 1)
    with (
        isolate_dbt(),  # This also reverts the environment variables that PySpark sets.
        _translate_cluster_errors(log_file),
        open_session(settings, log_file) as session,
        catalog.create_run_schema(session, settings.spark_schema, output_directory) as schema,
    ):
        progress("Checking the input", 0, 1)
        # Fail before the build, which may take hours. publish_marts() validates again.
        mart_names = [file.stem for file in _MARTS_DIRECTORY.rglob("*.sql")]
        catalog.validate_mart_ownership(session, settings.spark_schema, mart_names)
        prepared = {
            name: prepare_spark_input(name, source, settings, session, workspace, f"{schema}.{name}")
            for name, source in inputs.items()
        }
        marts = build_models(session, schema, build_run_config(settings, prepared), workspace / "dbt", progress)
        progress("Copying the small tables", 0, 1)
        _copy_small_tables(marts, schema + catalog.WORK_SCHEMA_SUFFIX, session, database)
        yield
        progress("Publishing the tables", 0, 1)
        catalog.publish_marts(session, marts, settings.spark_schema, schema)


@contextmanager
def _translate_cluster_errors(log_file: Path) -> Iterator[None]:
    """Raise ResourceError for an aborted Spark job or a terminated driver."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, ConnectionError) or type(error).__name__ in ("Py4JError", "Py4JNetworkError"):
            reason = "its driver has stopped, possibly out of memory"
        elif re.search(r"SparkException|OutOfMemoryError", str(error)):
            reason = extract_root_cause(error)
        else:
            raise
        hint = f" See {log_file}." if log_file.exists() else ""
        raise ResourceError(f"Spark failed: {reason}. Previous results are unchanged.{hint}") from error


def _copy_small_tables(marts: Sequence[Mart], work_schema: str, session: SparkSession, database: Path) -> None:
    with open_database(database, writable=True) as connection:

        def copy_relation(relation: str, name: str) -> None:
            connection.register("spark_table", session.table(relation).toArrow())
            connection.execute(f"create table {name} as from spark_table")

        connection.execute(f"create schema if not exists {WORK_SCHEMA}")
        for name in _REPORT_WORK_TABLES:
            copy_relation(f"{work_schema}.{name}", f"{WORK_SCHEMA}.{name}")
        view_names = get_table_names(connection, "VIEW")
        for mart in marts:
            # Drop every mart of a previous DuckDB run, including the views that are not copied.
            connection.execute(f"drop {'view' if mart.name in view_names else 'table'} if exists {mart.name}")
            if not mart.is_view or mart.name in _SMALL_VIEWS:
                copy_relation(mart.relation, mart.name)
                connection.execute(f"comment on table {mart.name} is {quote_literal(mart.description)}")

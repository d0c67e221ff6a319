"""A run or a study, from its inputs to the files in its output directory."""

import importlib
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mta_duck.config.compatibility import validate_compatibility
from mta_duck.config.reference import render_settings_help
from mta_duck.config.settings import Settings
from mta_duck.domain.progress import ProgressCallback, ignore_progress
from mta_duck.errors import InputError
from mta_duck.execution.isolation import raise_gc_threshold
from mta_duck.execution.pipeline import build_database
from mta_duck.storage.database import DATABASE_NAME, WORK_SCHEMA, get_table_names, open_database
from mta_duck.storage.publication import stage_output
from mta_duck.storage.results import Results
from mta_duck.studies.request import Request

if TYPE_CHECKING:
    from mta_duck.domain.findings import Findings

DEFAULT_OUTPUT_DIRECTORY = "mta_output"
REPORT_NAME = "report.html"
STUDIES = ("direct-traffic", "stability", "ad-simulation", "cookie-deletion", "validation")


def run(
    *,
    paths: Any = None,
    events: Any = None,
    conversions: Any = None,
    users: Any = None,
    spend: Any = None,
    experiments: Any = None,
    out: str | Path = DEFAULT_OUTPUT_DIRECTORY,
    report: bool = True,
    progress: ProgressCallback = ignore_progress,
    settings: Mapping[str, Any] | None = None,
    **named_settings: Any,
) -> Results:
    """Attribute conversions, write `mta.duckdb` and `report.html` to `out`, and return the tables.

    Each input is a file, a glob or a pandas frame. Any other keyword is a setting, such as `lookback_days=14`,
    `methods=["markov"]` or `columns={"user_id": "cookie"}`. Bad input raises `InputError`.

    With `engine="spark"`, an input may also be a catalog table's name or a Spark data frame.
    """
    inputs = {
        "paths": paths,
        "events": events,
        "conversions": conversions,
        "users": users,
        "spend": spend,
        "experiments": experiments,
    }
    sources = {name: source for name, source in inputs.items() if source is not None}
    with raise_gc_threshold():
        execute_run(sources, {**(settings or {}), **named_settings}, Path(out), report, progress)
    return Results(out)


run.__doc__ = f"{run.__doc__}\nSettings:\n\n{render_settings_help()}"


def execute_run(
    inputs: Mapping[str, Any], values: Mapping[str, Any], out: Path, report: bool, progress: ProgressCallback
) -> None:
    settings = Settings.parse(values)
    validate_compatibility(settings, inputs)
    with stage_output(out, REPORT_NAME, progress) as staging, ExitStack() as on_success:
        if staging.database.exists():
            with open_database(staging.database, writable=True) as connection:
                connection.execute(f"drop schema {WORK_SCHEMA} cascade; checkpoint")
        if settings.engine == "spark":
            from mta_duck.execution import spark

            on_success.enter_context(spark.build_on_spark(staging.database, inputs, settings, out, progress))
        else:
            build_database(staging.database, inputs, settings, progress)
        if report:
            from mta_duck.report import write_report

            progress("Drawing the report", 0, 1)
            write_report(staging.database, staging.report)


def execute_study(
    name: str,
    inputs: Mapping[str, Any],
    values: Mapping[str, Any],
    out: Path,
    progress: ProgressCallback = ignore_progress,
) -> tuple[Findings, Path]:
    """Add a study's tables to the database in `out`. Return its findings and its report."""
    from mta_duck.report import write_findings

    if name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from: {', '.join(STUDIES)}")
    module = importlib.import_module(f"mta_duck.studies.{name.replace('-', '_')}")
    settings = module.StudySettings.parse(values)
    if settings.engine != "duckdb":
        raise InputError(
            f"A study cannot use the engine {settings.engine}. Leave the setting out, and give it a sample."
        )
    report = f"{name}.html" if _contains_run(out / DATABASE_NAME) else REPORT_NAME
    with stage_output(out, report, progress) as staging:
        scratch = staging.database.parent / "study"
        scratch.mkdir()
        findings = module.run_study(Request(inputs, settings, scratch, out, progress))
        with open_database(staging.database, writable=True) as connection:
            connection.execute(f"create schema if not exists {WORK_SCHEMA}")
            for table, frame in findings.tables.items():
                connection.register("study_table", frame)
                connection.execute(f"create or replace table {table} as from study_table")
        write_findings(findings, staging.report)
    return findings, out / report


def _contains_run(database: Path) -> bool:
    if not database.exists():
        return False
    with open_database(database) as connection:
        return "mta_run" in get_table_names(connection)

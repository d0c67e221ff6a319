"""Build every table of a run in one DuckDB file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb

from mta_duck.config.compatibility import resolve_methods
from mta_duck.config.settings import Settings
from mta_duck.domain.progress import ProgressCallback, ignore_progress
from mta_duck.execution.dbt_runner import DbtVars, import_dbt_concurrently, run_dbt
from mta_duck.inputs import PreparedInput, build_run_config, prepare_input, write_frame
from mta_duck.storage.database import open_database


def build_database(
    database: Path, inputs: Mapping[str, Any], settings: Settings, progress: ProgressCallback = ignore_progress
) -> None:
    """Run dbt on files, globs or data frames. Scratch files go beside `database`."""
    workspace = database.resolve().parent / "inputs"
    workspace.mkdir(parents=True, exist_ok=True)
    progress("Reading the input", 0, 1)
    settings = resolve_methods(settings, inputs)
    files = write_input_frames(inputs, workspace)
    with import_dbt_concurrently(), duckdb.connect() as connection:
        prepared = {name: prepare_input(name, file, settings, connection, workspace) for name, file in files.items()}
    build_prepared(database, prepared, settings, progress)


def build_prepared(
    database: Path,
    inputs: Mapping[str, PreparedInput],
    settings: Settings,
    progress: ProgressCallback = ignore_progress,
) -> None:
    """Run dbt on inputs that have been read and validated."""
    database.parent.mkdir(parents=True, exist_ok=True)
    config = build_run_config(resolve_methods(settings, inputs), inputs)
    nodes = run_dbt(database, settings, DbtVars.from_run_config(config), progress=progress)
    # These views read the input files or their scratch copies, which may not outlive the run.
    with open_database(database, writable=True) as connection:
        for node in nodes:
            if "mta_reads_input" in node.tags:
                connection.execute(f"drop view {node.schema}.{node.alias}")


def write_input_frames(inputs: Mapping[str, Any], workspace: Path) -> dict[str, str]:
    """Return a file or glob for each input, after writing the data frames to `workspace`."""
    files = {}
    for name, source in inputs.items():
        if isinstance(source, str | os.PathLike):
            files[name] = os.fspath(source)
        else:
            files[name] = str(workspace / f"{name} frame.parquet")
            write_frame(source, Path(files[name]))
    return files

"""Invoke dbt in this process, and translate its events and failures into progress and errors."""

import importlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from mta_duck.config.methods import get_methods
from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.resources import get_duckdb_limits
from mta_duck.config.run_config import RunConfig
from mta_duck.config.settings import Settings
from mta_duck.domain.progress import ProgressCallback, ignore_progress
from mta_duck.errors import parse_resource_error
from mta_duck.execution.dbt_compat import close_duckdb_connections
from mta_duck.execution.isolation import isolate_dbt
from mta_duck.execution.parse_cache import cache_partial_parse
from mta_duck.steps.step import raised_errors
from mta_duck.storage.database import CONNECTION_CONFIG

# DuckDB uses every core for one model. More dbt threads than this only contend for the GIL.
DUCKDB_MODEL_THREADS = 2
_FLAGS = ["--log-level", "none", "--log-level-file", "none", "--no-write-json", "--no-send-anonymous-usage-stats"]
_STAGES = {
    "mta_timeline": "Building journeys",
    "mta_imputed_paths": "Recovering direct traffic",
    "mta_fits": "Fitting the methods",
    "mta_intervals": "Writing the tables",
}


@dataclass(frozen=True)
class DbtVars:
    """dbt renders Jinja in a var that is a string, so a user's text goes inside a dict."""

    parse: Mapping[str, Any]  # those that enable models; they take few values, so their parse is cached
    run: Mapping[str, Any]  # added for `dbt run`

    @classmethod
    def from_run_config(cls, config: RunConfig) -> DbtVars:
        """The parse vars are those that macros/config/model_switches.sql reads."""
        names = [method.name for method in get_methods(config.settings.methods) if not method.module]
        switches = {
            "mta_paths": "paths" in config.inputs,
            "mta_methods": names or ["last_touch"],  # an empty list would stand for the default methods
            "mta_experiments": "experiments" in config.inputs,
            "mta_run_config": {},
        }
        return cls(switches, {"mta_run_config": {"json": config.model_dump_json()}})


class DbtProgressCallback:
    """Reports the number of started models, and the stage that they have reached."""

    def __init__(self, progress: ProgressCallback, total: int = 0) -> None:
        self._progress, self._stage, self._total, self._counter = progress, "Reading the input", total, count()

    def __call__(self, event: Any) -> None:
        if event.info.name == "LogStartLine":
            self._total = self._total or event.data.total
            self.report_start(event.data.node_info.node_name)

    def report_start(self, model: str) -> None:
        self._stage = _STAGES.get(model, self._stage)
        self._progress(self._stage, next(self._counter), self._total)


def run_dbt(
    database: Path,
    settings: Settings,
    variables: DbtVars,
    select: Sequence[str] = (),
    progress: ProgressCallback = ignore_progress,
) -> list[Any]:
    """Run the models on a DuckDB file, and return their nodes. dbt's own files go beside `database`."""
    database = database.resolve()
    directory = database.parent / "dbt"
    # A change of profile invalidates the partial parse, so the parse gets one that does not depend on the run.
    parse_target = {"type": "duckdb", "path": database.name}
    run_target = parse_target | {
        "path": "{{ var('mta_database').path }}",
        "threads": DUCKDB_MODEL_THREADS,
        "config_options": CONNECTION_CONFIG | get_duckdb_limits(settings),
        # These codecs take time and save little space. DuckDB ignores this one among the config_options.
        "settings": {"disabled_compression_methods": "alp,alprd,fsst"},
    }
    with isolate_dbt(), _relocate_database(database) as path:
        run_vars = {**variables.parse, **variables.run, "mta_database": {"path": str(path)}}
        directory.mkdir(exist_ok=True)
        with cache_partial_parse(directory, repr([database.name, variables.parse])):
            manifest = invoke_dbt(["parse"], variables.parse, parse_target, directory)
        try:
            command = ["run", *(["--select", *select] if select else [])]
            results = invoke_dbt(command, run_vars, run_target, directory, manifest, DbtProgressCallback(progress))
        finally:
            close_duckdb_connections()
    return [result.node for result in results]


@contextmanager
def _relocate_database(database: Path) -> Iterator[Path]:
    """duckdb.connect() replaces a backslash with a slash on POSIX too, so such a database is built elsewhere."""
    if os.name == "nt" or "\\" not in str(database):
        yield database
        return
    with tempfile.TemporaryDirectory() as directory:
        if database.exists():
            shutil.move(database, directory)
        yield Path(directory, database.name)
        shutil.move(Path(directory, database.name), database)


@contextmanager
def import_dbt_concurrently() -> Iterator[None]:
    """Import dbt, which takes over a second of one core, while the caller runs DuckDB on the others."""
    # DuckDB imports pandas on first use, and two threads must not import the same modules at once.
    importlib.import_module("pandas")
    with isolate_dbt(), ThreadPoolExecutor(1) as pool:
        pool.submit(importlib.import_module, "dbt.cli.main")
        yield


def invoke_dbt(
    command: Sequence[str],
    variables: Mapping[str, Any],
    target: Mapping[str, Any],
    directory: Path,
    manifest: Any = None,
    callback: DbtProgressCallback | None = None,
) -> Any:
    """Invoke one dbt command on the profile output `target`, within isolate_dbt(). dbt writes to `directory`."""
    from dbt.cli.main import dbtRunner

    directory.mkdir(exist_ok=True)
    (directory / "profiles.yml").write_text(json.dumps({"mta_duck": {"target": "run", "outputs": {"run": target}}}))
    options = [*_FLAGS, "--vars", json.dumps(variables, ensure_ascii=False), "--project-dir", str(PROJECT_DIR)]
    options += [
        argument for name in ("--profiles-dir", "--target-path", "--log-path") for argument in (name, str(directory))
    ]
    raised_errors.clear()
    outcome: Any = dbtRunner(manifest, [callback] if callback else []).invoke([*command, *options])
    if not outcome.success:
        raise _translate_dbt_error(outcome)
    return outcome.result


def _translate_dbt_error(outcome: Any) -> BaseException:
    if isinstance(outcome.exception, KeyboardInterrupt):
        return outcome.exception
    if raised_errors:
        return raised_errors.pop()
    messages = [str(result.message) for result in outcome.result or () if result.status == "error"]
    message = "\n".join(messages) or str(outcome.exception)
    return parse_resource_error(message) or RuntimeError(f"dbt failed: {message}")

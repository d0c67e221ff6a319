"""Build the run configuration from dbt vars. The command builds its own before it starts dbt."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import yaml

from mta_duck.config.compatibility import resolve_methods
from mta_duck.config.run_config import RunConfig
from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs import InputRelation, build_run_config, prepare_input
from mta_duck.warehouse import wrap_result

_INPUT_NAMES = ("events", "paths", "conversions", "users", "spend", "experiments")


def prepare_run_config(session: duckdb.DuckDBPyConnection, requests: duckdb.DuckDBPyRelation) -> Any:
    # There is no request under `dbt run --empty`.
    configs = [_build_config(yaml.safe_load(request), session).model_dump_json() for (request,) in requests.fetchall()]
    return wrap_result(session, pa.table({"run_config": pa.array(configs, pa.string())}))


def _build_config(request: dict[str, Any], session: duckdb.DuckDBPyConnection) -> RunConfig:
    project_directory = Path(request["project_directory"])
    for name in (*request["command_line_vars"], *_read_var_names(project_directory)):
        if name.startswith("mta_") and name.removeprefix("mta_") not in _INPUT_NAMES:
            Settings.validate_name(name.removeprefix("mta_"), _INPUT_NAMES)

    workspace = _reset_workspace(project_directory, request["destination"])
    values = request["settings"]
    sources = request["files"] | {name: InputRelation(*names) for name, names in request["relations"].items()}
    if not sources and request["is_root_project"]:
        from mta_duck.simulate import demo

        sources, values = demo.write_inputs(workspace), demo.SETTINGS | values
    settings = resolve_methods(Settings.parse(values), sources)
    if settings.engine != "duckdb":
        raise InputError(f"The setting engine can be {settings.engine} only for `mta-duck run`. Leave it out here.")
    inputs = {name: prepare_input(name, source, settings, session, workspace) for name, source in sources.items()}
    return build_run_config(settings, inputs)


def _read_var_names(project_directory: Path) -> Iterator[str]:
    """Yield the root project's global vars and those scoped to this package. Jinja cannot enumerate them."""
    for file in (project_directory / "dbt_project.yml", project_directory / "vars.yml"):
        if file.exists():
            variables: dict[str, Any] = (yaml.safe_load(file.read_bytes()) or {}).get("vars") or {}
            yield from (str(name) for name in variables if name != "mta_duck")
            yield from map(str, variables.get("mta_duck") or {})


def _reset_workspace(project_directory: Path, destination: str) -> Path:
    """Return an empty directory for converted inputs. Each destination schema has one, which its staging views read."""
    workspace = project_directory / "target/mta_inputs" / hashlib.sha256(destination.encode()).hexdigest()[:16]
    shutil.rmtree(workspace, ignore_errors=True)
    workspace.mkdir(parents=True, exist_ok=True)
    return workspace

"""Prepare the study's inputs and run its dbt models, which are disabled in a normal run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import duckdb

from mta_duck.config.resources import get_duckdb_limits
from mta_duck.execution.dbt_runner import DbtVars, run_dbt
from mta_duck.execution.pipeline import write_input_frames
from mta_duck.inputs import PreparedInput, prepare_input, validate_column_mappings
from mta_duck.storage.database import CONNECTION_CONFIG, create_path_alias
from mta_duck.studies.cookie_deletion.grid import get_seeds
from mta_duck.studies.cookie_deletion.settings import StudySettings
from mta_duck.studies.request import Request

CLICKS_PER_BATCH = 250_000


@contextmanager
def open_study_database(request: Request[StudySettings]) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection to the study's database. It must be closed before dbt runs."""
    config = CONNECTION_CONFIG | get_duckdb_limits(request.settings)
    with create_path_alias(_get_database_path(request)) as path, duckdb.connect(path, config=config) as connection:
        yield connection


def prepare_inputs(request: Request[StudySettings]) -> dict[str, PreparedInput]:
    files = write_input_frames(request.inputs, request.scratch)
    with open_study_database(request) as connection:
        inputs = {
            name: prepare_input(name, file, request.settings, connection, request.scratch)
            for name, file in files.items()
        }
    validate_column_mappings(inputs.values(), request.settings)
    return inputs


def build_models(
    request: Request[StudySettings], inputs: Mapping[str, PreparedInput], select: str = "studies.cookie_deletion"
) -> None:
    """Build the prediction models if `inputs` has clicks, and the attribution models if it has events."""
    settings = request.settings
    study = {
        "settings": settings.model_dump(mode="json") | {"seeds": len(get_seeds(settings))},
        # The models read neither of the two emptied fields, which are not JSON-serializable.
        "inputs": {name: asdict(prepared) | {"diagnostics": [], "mappings": []} for name, prepared in inputs.items()},
        "clicks_per_batch": CLICKS_PER_BATCH,
    }
    switches = {"inputs": dict.fromkeys(inputs.keys() & {"clicks", "events"})}
    run_dbt(
        _get_database_path(request),
        settings,
        DbtVars(parse={"mta_cookie_study": switches}, run={"mta_cookie_study": study}),
        select=[select],
        progress=lambda _, completed, total: request.progress("Erasing cookies", completed, total),
    )


def _get_database_path(request: Request[StudySettings]) -> Path:
    return request.scratch / "cookies.duckdb"

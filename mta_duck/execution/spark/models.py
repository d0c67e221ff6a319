"""Build the dbt project on Spark.

dbt-spark cannot run Python models on a session. So dbt runs the SQL models that are ready, then this module calls the
Python models that are ready, and so on alternately. The order comes from dbt's manifest.
"""

import runpy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.run_config import RunConfig
from mta_duck.domain.progress import ProgressCallback
from mta_duck.execution.dbt_runner import DbtProgressCallback, DbtVars, invoke_dbt
from mta_duck.execution.spark.catalog import Mart
from mta_duck.execution.spark.memory import validate_path_memory
from mta_duck.execution.spark.sql import write_arrow_table

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PATHS_MODEL, _VARIANTS_MODEL = "mta_recorded_paths", "mta_variants"


@dataclass(frozen=True)
class _DbtContext:
    """The subset of dbt's context that the Python models use."""

    relations: Mapping[str, str]

    def ref(self, package: str, name: str) -> str:
        return self.relations[name]


def build_models(
    session: SparkSession, schema: str, config: RunConfig, directory: Path, progress: ProgressCallback
) -> list[Mart]:
    """Build every model in `schema`, within isolate_dbt(). dbt writes its artifacts to `directory`."""
    progress("Starting dbt", 0, 1)
    variables = DbtVars.from_run_config(config)
    target = {"type": "spark", "method": "session", "host": "unused", "schema": schema, "threads": 4}
    manifest = invoke_dbt(["parse"], variables.parse, target, directory)
    models = {node.name: node for node in manifest.nodes.values() if node.resource_type == "model"}
    relations = {name: node.relation_name for name, node in models.items()}
    callback = DbtProgressCallback(progress, sum(not node.is_ephemeral for node in models.values()))
    parents = {name: [manifest.nodes[id_].name for id_ in node.depends_on.nodes] for name, node in models.items()}
    python_models = {name for name, node in models.items() if node.language == "python"}

    for sql_names, python_names in split_layers(parents, python_models):
        if selected_names := [name for name in sql_names if not models[name].is_ephemeral]:
            command = ["run", "--select", *selected_names]
            invoke_dbt(command, {**variables.parse, **variables.run}, target, directory, manifest, callback)
        if _VARIANTS_MODEL in sql_names:
            paths, variants = (session.table(relations[name]) for name in (_PATHS_MODEL, _VARIANTS_MODEL))
            validate_path_memory(paths, variants, config.settings)
        for name in python_names:
            callback.report_start(name)
            model = runpy.run_path(str(PROJECT_DIR / models[name].original_file_path))["model"]
            write_arrow_table(model(_DbtContext(relations), session), relations[name], session)
    return [_describe_mart(node) for _, node in sorted(models.items()) if "marts" in node.fqn]


def split_layers(parents: Mapping[str, list[str]], python_models: set[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield all the SQL models that can be built before another Python model, with the Python models that follow."""
    graph = TopologicalSorter(parents)
    graph.prepare()
    while graph.is_active():
        sql_names: list[str] = []
        python_names: list[str] = []
        while ready := sorted(graph.get_ready()):
            python_names += [name for name in ready if name in python_models]
            sql_names += (ready_sql_names := [name for name in ready if name not in python_models])
            graph.done(*ready_sql_names)
        yield sql_names, python_names
        graph.done(*python_names)


def _describe_mart(node: Any) -> Mart:
    return Mart(node.name, node.relation_name, node.config.materialized == "view", node.description)

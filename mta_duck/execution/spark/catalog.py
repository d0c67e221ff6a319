"""Create a schema for each run, and replace the published marts only after the run has succeeded.

Every schema and mart that this module creates has OWNER_PROPERTY. An object without it is never dropped or replaced.
"""

import hashlib
import socket
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mta_duck.errors import InputError
from mta_duck.execution.spark.sql import extract_root_cause, quote_spark_literal

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# On a mart, the value is the run schema that built it. On a run schema, it identifies the host and output directory.
OWNER_PROPERTY = "mta_duck"
WORK_SCHEMA_SUFFIX = "_mta_work"  # as in macros/config/generate_schema_name.sql
_STAGING_SUFFIX, _BACKUP_SUFFIX = "__new", "__old"
_WRITER_THREADS = 4


@dataclass(frozen=True)
class Mart:
    name: str
    relation: str  # the qualified name in the run schema
    is_view: bool
    description: str


@contextmanager
def create_run_schema(session: SparkSession, target_schema: str, output_directory: Path) -> Iterator[str]:
    """Yield a new schema. On exit, drop the run schemas that no view in `target_schema` references any longer."""
    # A run locks its output directory, so no other schema with this owner_id belongs to an active run.
    owner_id = hashlib.sha256(f"{socket.gethostname()} {output_directory.resolve()}".encode()).hexdigest()[:16]
    run_schema = f"{target_schema}_run_{uuid.uuid4().hex[:8]}"
    with _translate_catalog_errors(target_schema):
        session.sql(f"create schema if not exists `{target_schema}`")
        previous_schemas = _get_referenced_schemas(session, target_schema)
        for name in (run_schema, run_schema + WORK_SCHEMA_SUFFIX):
            session.sql(f"create schema {name} with dbproperties ({OWNER_PROPERTY} = '{owner_id}')")
    try:
        yield run_schema
    finally:
        with suppress(Exception):  # If the session has failed, the next run drops these schemas.
            referenced_schemas = _get_referenced_schemas(session, target_schema)
            for (name,) in session.sql(f"show schemas like '{target_schema}_run_*'").collect():
                owner, base_name = _get_schema_owner(session, name), name.removesuffix(WORK_SCHEMA_SUFFIX)
                is_owned = owner == owner_id or (owner and base_name in previous_schemas)
                if is_owned and base_name not in referenced_schemas:
                    session.sql(f"drop schema `{name}` cascade")


def validate_mart_ownership(session: SparkSession, schema: str, mart_names: Sequence[str]) -> None:
    """Raise InputError if publishing `mart_names` would replace a relation in `schema` that lacks OWNER_PROPERTY."""
    for name in sorted(_get_relation_types(session, schema)):
        base_name = name.removesuffix(_STAGING_SUFFIX).removesuffix(_BACKUP_SUFFIX)
        if base_name in mart_names and not _get_relation_owner(session, schema, name):
            raise InputError(f"{schema}.{name} is not a table of mta-duck. Rename it, or set another spark_schema.")


def publish_marts(session: SparkSession, marts: Sequence[Mart], target_schema: str, run_schema: str) -> None:
    """Write `marts` to `target_schema` under staging names, then rename them. A failure rolls the renames back."""
    # mta_run is renamed last, so that it never describes unpublished marts.
    names = sorted((mart.name for mart in marts), key=lambda name: name == "mta_run")
    validate_mart_ownership(session, target_schema, names)

    def drop_temporary_relations(*suffixes: str) -> None:
        temporary_names = {name + suffix for name in names for suffix in suffixes}
        for name, relation_type in _get_relation_types(session, target_schema).items():
            if name in temporary_names:
                session.sql(f"drop {relation_type} `{target_schema}`.{name}")

    def stage_mart(mart: Mart) -> None:
        relation_type, format_clause = ("view", "") if mart.is_view else ("table", "using parquet")
        session.sql(
            f"create {relation_type} `{target_schema}`.{mart.name}{_STAGING_SUFFIX} {format_clause} "
            f"comment {quote_spark_literal(mart.description)} "
            f"tblproperties ({OWNER_PROPERTY} = '{run_schema}') as select * from {mart.relation}"
        )

    def rename_relation(relation_type: str, old_name: str, new_name: str) -> None:
        session.sql(f"alter {relation_type} `{target_schema}`.{old_name} rename to `{target_schema}`.{new_name}")

    drop_temporary_relations(_STAGING_SUFFIX, _BACKUP_SUFFIX)
    with ExitStack() as rollback:
        rollback.callback(drop_temporary_relations, _STAGING_SUFFIX)
        with ThreadPoolExecutor(_WRITER_THREADS) as pool:
            list(pool.map(stage_mart, marts))
        relation_types = _get_relation_types(session, target_schema)
        for name in names:
            for old_name, new_name in ((name, name + _BACKUP_SUFFIX), (name + _STAGING_SUFFIX, name)):
                if relation_type := relation_types.get(old_name):
                    rename_relation(relation_type, old_name, new_name)
                    rollback.callback(rename_relation, relation_type, new_name, old_name)
        rollback.pop_all()
    drop_temporary_relations(_BACKUP_SUFFIX)


@contextmanager
def _translate_catalog_errors(schema: str) -> Iterator[None]:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        raise InputError(
            f"Spark cannot open its catalog or create the schema {schema}: {extract_root_cause(error)}. "
            "Stop any other Spark session that was started in this directory, or set another spark_schema."
        ) from error


def _get_relation_types(session: SparkSession, schema: str) -> dict[str, str]:
    """Map each mta_* relation in `schema` to "table" or "view". SHOW TABLES lists views too, so views are read last."""
    return {
        name: relation_type
        for relation_type in ("table", "view")
        for _, name, is_temporary in session.sql(f"show {relation_type}s in `{schema}` like 'mta_*'").collect()
        if not is_temporary
    }


def _get_referenced_schemas(session: SparkSession, schema: str) -> set[str | None]:
    """Return the run schemas that the published views in `schema` read."""
    return {
        _get_relation_owner(session, schema, name)
        for name, relation_type in _get_relation_types(session, schema).items()
        if relation_type == "view"
    }


def _get_relation_owner(session: SparkSession, schema: str, name: str) -> str | None:
    properties = {row.key: row.value for row in session.sql(f"show tblproperties `{schema}`.`{name}`").collect()}
    return properties.get(OWNER_PROPERTY)


def _get_schema_owner(session: SparkSession, schema: str) -> str | None:
    metadata = {row[0]: row[1] for row in session.sql(f"describe schema extended `{schema}`").collect()}
    return metadata.get("Properties", "").partition(f"({OWNER_PROPERTY},")[2].partition(")")[0] or None

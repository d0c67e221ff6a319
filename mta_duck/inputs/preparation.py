"""Prepare an input: open its source, match its roles, then validate it in place or convert it."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext, open_read_context
from mta_duck.inputs.fingerprints import fingerprint_files
from mta_duck.inputs.formats.dispatch import read_export, reject_raw_export, select_export_files
from mta_duck.inputs.loading import get_connection, load_tables
from mta_duck.inputs.prepared import InputRelation, PreparedInput
from mta_duck.inputs.profiling import profile_ids, profile_landing_pages
from mta_duck.inputs.readers.discovery import InputFile, drop_duplicate_files, find_files
from mta_duck.inputs.readers.sources import open_files, open_relation
from mta_duck.inputs.readers.text_files import build_line_size_error
from mta_duck.inputs.roles import RoleMatch, build_role_diagnostics, match_roles
from mta_duck.inputs.table import SourceTable

_MIXED_LINE_ENDINGS_ERROR = "state machine reached an invalid state"


def prepare_input(
    name: str,
    source: str | InputRelation,
    settings: Settings,
    connection: duckdb.DuckDBPyConnection,
    workspace: str | Path,
) -> PreparedInput:
    """Read the input `name` from a file, directory, glob or relation. Converted files are written to `workspace`."""
    label = source.label if isinstance(source, InputRelation) else Path(source).name or str(source)
    with open_read_context(name, settings, connection, Path(workspace)) as context, _translate_read_errors(label):
        if not isinstance(source, InputRelation):
            return _prepare_files(str(source), context, label)
        prepared = _prepare_tables([open_relation(source, connection, name)], context, label)
        converted_files = [InputFile(Path(file), label) for file in prepared.files]
        return replace(prepared, fingerprint=prepared.fingerprint or fingerprint_files(converted_files))


def _prepare_files(source: str, context: ReadContext, label: str) -> PreparedInput:
    selection = drop_duplicate_files(select_export_files(find_files(context.input_name, source), context))
    try:
        prepared = _prepare_tables(open_files(selection.files, context), context, label)
    except duckdb.InvalidInputException as error:
        if _MIXED_LINE_ENDINGS_ERROR not in str(error):
            raise
        prepared = _prepare_tables(open_files(selection.files, context, normalize_newlines=True), context, label)
    return replace(
        prepared,
        fingerprint=fingerprint_files(selection.files),
        diagnostics=(*selection.diagnostics, *prepared.diagnostics),
    )


def _prepare_tables(tables: Sequence[SourceTable], context: ReadContext, label: str) -> PreparedInput:
    name, settings = context.input_name, context.settings
    if name == "events" and settings.format:
        return read_export(tables, context, label)
    if name == "events":
        reject_raw_export(tables[0].headers, tables[0].label, settings)
    matches = [match_roles(name, table.headers, settings, table.label) for table in tables]
    _validate_same_roles(tables, matches)
    prepared = load_tables(tables, matches, context, label)
    role_diagnostics = build_role_diagnostics(tables[0].headers, matches[0], label)
    prepared = replace(prepared, diagnostics=(*prepared.diagnostics, *role_diagnostics))
    connection = get_connection(prepared, tables[0], context)
    prepared = profile_ids(prepared, name, connection)
    return profile_landing_pages(prepared, connection) if name == "events" else prepared


def _validate_same_roles(tables: Sequence[SourceTable], matches: Sequence[RoleMatch]) -> None:
    """Reject a role that only some tables have: a misspelt header would lose that file's conversions or revenue."""
    role_sets = [{*match.columns, *match.extras} for match in matches]
    for table, roles in zip(tables, role_sets, strict=True):
        for other_table, other_roles in zip(tables, role_sets, strict=True):
            if missing_roles := sorted(other_roles - roles):
                raise InputError(
                    f"{table.label} has no column for {missing_roles[0]}, though {other_table.label} has. "
                    "Give all files of an input the same columns, in any order."
                )


@contextmanager
def _translate_read_errors(label: str) -> Iterator[None]:
    """Re-raise read errors as InputError. Interrupts and exhausted memory or disk space propagate unchanged."""
    try:
        yield
    except (duckdb.Error, PermissionError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        reason = re.sub(r"^[\w ]*Error: ", "", str(error).partition("\n")[0])
        is_system_error = isinstance(error, duckdb.OutOfMemoryException | duckdb.InterruptException)
        if is_system_error or re.search("Could not write|No space left|quota", reason):
            raise
        if "Maximum line size" in str(error):
            raise build_line_size_error(label) from None
        raise InputError(
            f"{label} cannot be read: {reason[:300].rstrip('. ')}. Repair it or export it again."
        ) from error

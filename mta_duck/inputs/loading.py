"""Load tables whose columns are matched to roles: in place if they are typed and valid, else by conversion."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.conversion import convert_tables
from mta_duck.inputs.in_place import load_in_place
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import RoleMatch, find_alternative_user_columns
from mta_duck.inputs.table import SourceTable
from mta_duck.inputs.validation import validate_row_count
from mta_duck.storage.quoting import quote_identifier


def load_tables(
    tables: Sequence[SourceTable], matches: Sequence[RoleMatch], context: ReadContext, label: str
) -> PreparedInput:
    prepared = load_in_place(context.input_name, tables[0], matches[0], label) if len(tables) == 1 else None
    prepared = prepared or convert_tables(tables, matches, context, label)
    validate_row_count(prepared, context.input_name)
    _validate_user_column(prepared, tables[0], matches[0], context)
    return replace(
        prepared,
        diagnostics=tuple(_merge_diagnostics(prepared.diagnostics)),
        mappings=frozenset(key for match in matches for key in match.mappings),
    )


def get_connection(prepared: PreparedInput, table: SourceTable, context: ReadContext) -> DuckDBPyConnection:
    """Return the connection for `prepared.relation`. A relation loaded in place exists only on that of `table`."""
    return context.connection if prepared.files else table.connection


def _validate_user_column(prepared: PreparedInput, table: SourceTable, match: RoleMatch, context: ReadContext) -> None:
    """Reject a sparse user_id beside another candidate column: trackers set user_id only after a login."""
    alternatives = find_alternative_user_columns(match, table.headers)
    if not alternatives:
        return
    is_empty = f"coalesce({quote_identifier(prepared.columns['user_id'])}::varchar, '') = ''"
    query = f"select 1 from {prepared.relation} where {is_empty} limit 1"
    if get_connection(prepared, table, context).execute(query).fetchall():
        alternative, current = alternatives[0], match.columns["user_id"]
        options = (shlex.quote(f"{context.input_name}.user_id={column}") for column in (alternative, current))
        raise InputError(
            f"{prepared.label}: the column {current!r} has empty cells, and {alternative!r} could "
            f"be the user instead. Choose with --column {' or --column '.join(options)}"
        )


def _merge_diagnostics(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Sum the counts of diagnostics that have the same check and advice."""
    merged: dict[tuple[str, str], Diagnostic] = {}
    for diagnostic in diagnostics:
        previous = merged.get(key := (diagnostic.check, diagnostic.advice))
        merged[key] = (
            replace(previous, count=(previous.count or 0) + (diagnostic.count or 0)) if previous else diagnostic
        )
    return list(merged.values())

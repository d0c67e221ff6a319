"""Record properties of a prepared input that let the SQL models skip work."""

from dataclasses import replace

from duckdb import DuckDBPyConnection

from mta_duck.inputs.prepared import PlainEvents, PreparedInput
from mta_duck.inputs.schema import ROLES
from mta_duck.storage.quoting import quote_identifier


def profile_ids(prepared: PreparedInput, input_name: str, connection: DuckDBPyConnection) -> PreparedInput:
    """Set `trimmed_ids` and `filled_ids`."""
    roles = [role for role in prepared.columns if role in ROLES[input_name] and ROLES[input_name][role].kind == "id"]
    if not roles:
        return prepared
    ids = [f"{quote_identifier(prepared.columns[role])}::varchar" for role in roles]
    aggregates = (f"[bool_or({id_} = '' or {id_} like ' %' or {id_} like '% '), bool_or({id_} is null)]" for id_ in ids)
    [flags] = connection.execute(f"select {', '.join(aggregates)} from {prepared.relation}").fetchall()
    has_nulls = {role: has_null for role, (has_spaces, has_null) in zip(roles, flags, strict=True) if not has_spaces}
    return replace(
        prepared, trimmed_ids=tuple(has_nulls), filled_ids=tuple(role for role in has_nulls if not has_nulls[role])
    )


def profile_landing_pages(events: PreparedInput, connection: DuckDBPyConnection) -> PreparedInput:
    """Set `has_tagged_pages`, if `events` has landing pages."""
    if "landing_page" not in events.columns:
        return events
    page = quote_identifier(events.columns["landing_page"])
    query = f"select 1 from {events.relation} where contains({page}::varchar, '=') limit 1"
    return PlainEvents(**vars(events), has_tagged_pages=bool(connection.execute(query).fetchall()))

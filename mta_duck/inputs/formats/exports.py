"""Types and checks that the readers of raw exports share. The format's macro turns the fields into events."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from mta_duck.config.settings import Settings
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import format_names

# Every format's macro outputs the event and order roles. An optional role is used only if the export has values for it.
EVENT_ROLES = ("user_id", "timestamp", "source", "medium", "campaign", "referrer", "landing_page")
ORDER_ROLES = ("conversion", "revenue", "conversion_id")
OPTIONAL_ROLES = ("login_id", "channel")


@dataclass(frozen=True)
class FieldPath:
    """The location of a value in an export."""

    path: tuple[str, ...]  # a column, then nested struct fields
    key: str | None = None  # the parameter to select, if `path` is a list of parameters
    slots: tuple[str, ...] = ()  # the typed fields that may hold that parameter's value


@dataclass(frozen=True)
class Export(PreparedInput):
    """Events in an export's own schema. `columns` and `extras` name the output columns of the format's macro."""

    format: str = ""
    fields: dict[str, list[FieldPath]] = field(default_factory=dict)  # the first non-empty path has precedence


def get_mapped_roles(settings: Settings, roles: Collection[str]) -> dict[str, tuple[str, str]]:
    """Return the key and column of the `columns` setting for each of `roles` that it maps in events."""
    keys = sorted(settings.columns, key=lambda key: "." in key)  # "events.revenue" overrides "revenue"
    return {role: (key, settings.columns[key]) for key in keys if (role := key.removeprefix("events.")) in roles}


def build_format_error(label: str, format_name: str, missing_field: str, columns: list[str]) -> InputError:
    return InputError(
        f"{label} is not a {format_name} export: it has no {missing_field}. "
        f"Its columns are {format_names(columns, limit=8)}. Export the events table unchanged, or omit --format."
    )


def count_values(connection: DuckDBPyConnection, relation: str, expression: str) -> dict[str, int]:
    """Count the lowercase values of `expression`, in descending order of frequency."""
    query = f"select lower({expression}), count(*) from {relation} where {expression} is not null group by 1"
    return dict(connection.execute(f"{query} order by 2 desc, 1").fetchall())


def build_absent_event_diagnostics(
    label: str, conversion_events: Collection[str], event_counts: Mapping[str, int]
) -> list[Diagnostic]:
    absent = [name for name in conversion_events if name.strip().lower() not in event_counts]
    if not absent:
        return []
    advice = f"{label} has no such event. Choose conversion_events from {format_names(list(event_counts))}."
    return [Diagnostic("conversion_event_absent", "warning", advice, len(absent), format_names(absent))]

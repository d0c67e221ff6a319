"""Read GA4's nested BigQuery export: locate each field in its schema, and validate the values."""

from collections.abc import Sequence
from typing import Any

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.fingerprints import fingerprint_rows
from mta_duck.inputs.formats import exports
from mta_duck.inputs.formats.exports import EVENT_ROLES, OPTIONAL_ROLES, ORDER_ROLES, Export, FieldPath
from mta_duck.inputs.formats.ga4_files import VALUE_SLOTS, combine_tables
from mta_duck.inputs.roles import format_names
from mta_duck.inputs.table import SourceTable
from mta_duck.storage.quoting import quote_identifier, quote_literal, quote_literals

type Schema = set[tuple[str, ...]]
type Fields = dict[str, list[FieldPath]]

# Each field's paths in order of precedence. collected_traffic_source exists since 2023. Neither traffic_source (a
# user's first source) nor session_traffic_source_last_click (already an attribution) describes a touch.
_FIELDS = {
    "user_id": "user_pseudo_id",
    "timestamp": "event_timestamp",
    "login_id": "user_id",
    "channel": "",
    "event_name": "event_name",
    "source": "collected_traffic_source.manual_source event_params.source",
    "medium": "collected_traffic_source.manual_medium event_params.medium",
    "campaign": "collected_traffic_source.manual_campaign_name event_params.campaign",
    "click_id": "collected_traffic_source.gclid event_params.gclid",
    "referrer": "event_params.page_referrer",
    "landing_page": "event_params.page_location",
    "revenue": "ecommerce.purchase_revenue event_params.value",
    "conversion_id": "ecommerce.transaction_id event_params.transaction_id",
    "dclid": "collected_traffic_source.dclid event_params.dclid",
    "ignore_referrer": "event_params.ignore_referrer",
    "batch": "batch_ordering_id",
    "index_in_batch": "batch_event_index",
    "currency": "event_params.currency",
    "revenue_in_usd": "ecommerce.purchase_revenue_in_usd event_value_in_usd",
}
_EXTRAS = {
    "device": "device.category",
    "operating_system": "device.operating_system",
    "browser": "device.web_info.browser",
    "language": "device.language",
    "country": "geo.country",
    "region": "geo.region",
    "city": "geo.city",
}
_MAPPABLE_ROLES = (*EVENT_ROLES, *OPTIONAL_ROLES, "event_name", "click_id", "revenue", "conversion_id")
_TIMESTAMP_RANGE = (10**15, 7 * 10**15)  # 2001 to 2191 in microseconds


def read_ga4(tables: Sequence[SourceTable], context: ReadContext, label: str) -> Export:
    settings = context.settings
    requested_extras = (*settings.covariates, *settings.confounders)
    non_role_extras = [extra for extra in requested_extras if extra not in EVENT_ROLES]
    extra_fields = {extra: f"extra_{index}" for index, extra in enumerate(non_role_extras)}
    extra_paths = {name: _EXTRAS.get(extra, extra) for extra, name in extra_fields.items()}
    mappings = exports.get_mapped_roles(settings, _MAPPABLE_ROLES)
    default_paths = {name: paths.split() for name, paths in _FIELDS.items()}
    table = combine_tables(
        tables,
        [path for paths in default_paths.values() for path in paths],
        [*extra_paths.values(), *(path for _, path in mappings.values())],
        context,
        label,
    )

    schema = _get_schema(table)
    fields = {
        name: [field_path for path in paths if (field_path := _resolve_path(path, schema))]
        for name, paths in default_paths.items()
    }
    fields |= {name: _resolve_configured_path(table, path, schema) for name, path in extra_paths.items()}
    mapped_fields = {
        role: field_paths
        for role, (_, path) in mappings.items()
        if (field_paths := _resolve_configured_path(table, path, schema))
    }
    fields |= mapped_fields | ({"currency": []} if "revenue" in mapped_fields else {})
    for name in ("user_id", "timestamp", "event_name", "landing_page"):
        if not fields[name]:
            raise exports.build_format_error(label, "GA4", default_paths[name][0].split(".")[0], tables[0].headers)

    conversion_events = settings.conversion_events or ["purchase"]
    row_count, has_logins, checksum = _validate_events(table, fields)
    diagnostics = _resolve_revenue(table, fields, conversion_events)
    event_counts = exports.count_values(table.connection, table.sql, _build_field_sql(fields["event_name"]))
    diagnostics += exports.build_absent_event_diagnostics(label, conversion_events, event_counts)
    roles = [*EVENT_ROLES, *ORDER_ROLES, "sequence"]
    roles += ["login_id"] * has_logins + ["channel"] * ("channel" in mapped_fields)
    return Export(
        label=label,
        files=tuple(table.file_labels),
        relation=table.sql,
        columns={role: role for role in roles},
        extras={extra: extra for extra in requested_extras if extra in EVENT_ROLES}
        | {extra: name for extra, name in extra_fields.items() if fields[name]},
        is_local_time=False,
        rows=row_count,
        fingerprint=fingerprint_rows(row_count, checksum),
        diagnostics=tuple(diagnostics),
        mappings=frozenset(mappings[role][0] for role in mapped_fields),
        format="ga4",
        fields=fields,
    )


def _get_schema(table: SourceTable) -> Schema:
    """Return the lowercase path of every scalar. The component "[]" denotes the elements of a list."""
    relation = table.connection.sql(f"from {table.sql}")
    stack: list[tuple[tuple[str, ...], Any]] = [
        ((name,), data_type) for name, data_type in zip(relation.columns, relation.types, strict=True)
    ]
    schema = set()
    while stack:
        path, data_type = stack.pop()
        if data_type.id in ("struct", "list"):
            stack += [((*path, "[]" if data_type.id == "list" else name), child) for name, child in data_type.children]
        else:
            schema.add(tuple(name.lower() for name in path))
    return schema


def _resolve_path(dotted_path: str, schema: Schema) -> FieldPath | None:
    """Resolve a struct field such as geo.country, or a parameter such as event_params.source."""
    if (path := tuple(dotted_path.lower().split("."))) in schema:
        return FieldPath(path)
    column, key = path[0], dotted_path.partition(".")[2]
    slots = tuple(slot for slot in VALUE_SLOTS if (column, "[]", "value", slot) in schema)
    return FieldPath((column,), key, slots) if key and slots else None


def _resolve_configured_path(table: SourceTable, dotted_path: str, schema: Schema) -> list[FieldPath]:
    """Resolve a path from the settings. Parameter keys are not in `schema`, so some event must have the key."""
    field_path = _resolve_path(dotted_path, schema)
    if field_path and field_path.key:
        query = f"select 1 from {table.sql} where {_build_field_sql([field_path])} is not null limit 1"
        return [field_path] if table.connection.execute(query).fetchall() else []
    return [field_path] if field_path else []


def _build_field_sql(field_paths: Sequence[FieldPath]) -> str:
    """Return SQL for the first non-empty of `field_paths` as text, as the format's macro reads it."""
    texts = []
    for field_path in field_paths:
        value = ".".join(map(quote_identifier, field_path.path))
        if field_path.key:
            slots = ", ".join(f"entry.value.{slot}::varchar" for slot in field_path.slots)
            has_key = f"entry.key::varchar = {quote_literal(field_path.key)}"
            value = f"[coalesce({slots}) for entry in {value} if {has_key}][1]"
        texts.append(f"nullif({value}::varchar, '')")
    return f"coalesce({', '.join([*texts, 'null::varchar'])})"


def _validate_events(table: SourceTable, fields: Fields) -> tuple[int, bool, int]:
    """Validate the timestamps. Return the row count, whether any event has a login, and a relation's checksum."""
    timestamp, low, high = _build_field_sql(fields["timestamp"]), *_TIMESTAMP_RANGE
    is_valid = f"coalesce(try_cast({timestamp} as bigint) between {low} and {high}, false)"
    checksum_sql = "0" if table.file_labels else f"sum(hash({', '.join(map(_build_field_sql, fields.values()))}))"
    [(row_count, login_count, checksum, invalid_value)] = table.connection.execute(
        f"select count(*), count({_build_field_sql(fields['login_id'])}), {checksum_sql}, "
        f"min(coalesce({timestamp}, '')) filter (not {is_valid}) from {table.sql}"
    ).fetchall()
    if not row_count:
        raise InputError(f"{table.label} has no events. Check the export or the query that made it.")
    if invalid_value is not None:
        value = repr(invalid_value[:80]) if invalid_value else "an empty value"
        raise InputError(
            f"{table.label}, column {fields['timestamp'][0].path[0]!r}: {value} "
            "is not a time in microseconds since 1970. Export the column as GA4 wrote it."
        )
    return row_count, bool(login_count), checksum


def _resolve_revenue(table: SourceTable, fields: Fields, conversion_events: Sequence[str]) -> list[Diagnostic]:
    """Validate revenue. If conversions have several currencies, switch `fields` to the revenue in US dollars."""
    event_names = quote_literals(name.strip().lower() for name in conversion_events)
    conversions = f"(from {table.sql} where lower({_build_field_sql(fields['event_name'])}) in ({event_names}))"
    currencies = sorted(exports.count_values(table.connection, conversions, _build_field_sql(fields["currency"])))
    diagnostics = []
    if len(currencies) > 1:
        fields["revenue"] = fields["revenue_in_usd"]
        advice = (
            f"{table.label}: conversions are in several currencies, so revenue is in US dollars. Give spend in USD."
        )
        example = format_names([currency.upper() for currency in currencies], limit=8)
        diagnostics.append(Diagnostic("revenue_in_usd", "warning", advice, len(currencies), example))
    [(empty_count, invalid_value)] = table.connection.execute(
        "select count(*) - count(amount), min(amount) filter (isfinite(try_cast(amount as double)) is not true) "
        f"from (select {_build_field_sql(fields['revenue'])} as amount from {conversions})"
    ).fetchall()
    if invalid_value is not None:
        raise InputError(
            f"{table.label}: a conversion has the value {invalid_value[:80]!r}, which is not a number. "
            "Correct it, or name another field, as in --column revenue=event_value_in_usd."
        )
    if empty_count:
        advice = f"{table.label}: conversions without a value have a revenue of 0."
        diagnostics.append(Diagnostic("empty_revenue", "warning", advice, empty_count))
    return diagnostics

"""Read Snowplow's atomic events. They are flat, so `load_tables` validates and types them."""

from collections.abc import Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from mta_duck.config.settings import Settings
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.formats import exports
from mta_duck.inputs.formats.exports import EVENT_ROLES, ORDER_ROLES, Export, FieldPath
from mta_duck.inputs.loading import get_connection, load_tables
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import RoleMatch, format_names
from mta_duck.inputs.schema import ROLES
from mta_duck.inputs.staging import is_null_token
from mta_duck.inputs.table import Column, SourceTable
from mta_duck.storage.quoting import quote_identifier

# Each field's columns in order of precedence. Only the first that exists is read.
_FIELDS = {
    "user_id": "domain_userid network_userid user_id",
    "timestamp": "derived_tstamp collector_tstamp",
    "login_id": "user_id",
    "channel": "",
    "event_name": "event_name event",
    "source": "mkt_source",
    "medium": "mkt_medium",
    "campaign": "mkt_campaign",
    "click_id": "mkt_clickid",
    "referrer": "page_referrer",
    "landing_page": "page_url",
    "revenue": "tr_total",
    "conversion_id": "tr_orderid",
    "network": "mkt_network",
    "referrer_host": "refr_urlhost",
    "referrer_medium": "refr_medium",
    "host": "page_urlhost",
    "path": "page_urlpath",
    "query": "page_urlquery",
    "action": "se_action",
    "event_id": "event_id",
    "base_revenue": "tr_total_base",
    "currency": "tr_currency",
}
_EXTRAS = {
    "device": "dvce_type",
    "operating_system": "os_family",
    "browser": "br_family",
    "language": "br_lang",
    "country": "geo_country",
    "region": "geo_region",
    "city": "geo_city",
}
_ROLE_FIELDS = [name for name in _FIELDS if name in ROLES["events"]]


def read_snowplow(tables: Sequence[SourceTable], context: ReadContext, label: str) -> Export:
    settings = context.settings
    headers_by_table = [_find_field_headers(table, settings) for table in tables]
    field_names = list(dict.fromkeys(name for headers in headers_by_table for name in headers))
    aligned = [
        _align_table(table, headers, field_names) for table, headers in zip(tables, headers_by_table, strict=True)
    ]
    tables, matches = zip(*aligned, strict=True)
    utc_context = replace(context, settings=settings.model_copy(update={"timezone": "UTC"}))
    events = load_tables(tables, matches, utc_context, label)

    columns = events.columns | events.extras
    has_logins, diagnostics = _validate_events(events, get_connection(events, tables[0], context), settings)
    roles = [*EVENT_ROLES, *ORDER_ROLES] + ["login_id"] * has_logins + ["channel"] * ("channel" in columns)
    extra_fields = _get_extra_fields(settings)
    mappings = exports.get_mapped_roles(settings, _ROLE_FIELDS)
    events = replace(
        events,
        columns={role: role for role in roles},
        extras={extra: extra for extra in extra_fields if extra in EVENT_ROLES}
        | {extra: name for extra, name in extra_fields.items() if name in columns},
        is_local_time=False,
        diagnostics=(*events.diagnostics, *diagnostics),
        mappings=frozenset(key for key, name in mappings.values() if _find_header(tables[0], name)),
    )
    fields = {
        name: [FieldPath((columns[name],))] if name in columns else [] for name in (*_FIELDS, *extra_fields.values())
    }
    return Export(**vars(events), format="snowplow", fields=fields)


def _get_extra_fields(settings: Settings) -> dict[str, str]:
    """Return the field name of each covariate and confounder."""
    extras = dict.fromkeys([*settings.covariates, *settings.confounders])
    return {extra: f"extra_{index}" for index, extra in enumerate(extras)}


def _find_header(table: SourceTable, *names: str) -> str | None:
    """Return the header for the first of `names` in `table`, ignoring case: Snowflake exports uppercase headers."""
    headers = {header.lower().replace(" ", "_"): header for header in table.headers}
    return next(filter(None, (headers.get(name.lower().replace(" ", "_")) for name in names)), None)


def _find_field_headers(table: SourceTable, settings: Settings) -> dict[str, str]:
    candidates = {name: columns.split() for name, columns in _FIELDS.items()}
    for role, (_, column) in exports.get_mapped_roles(settings, _ROLE_FIELDS).items():
        if _find_header(table, column):
            candidates |= {role: [column]} | ({"base_revenue": [], "currency": []} if role == "revenue" else {})
    candidates |= {name: [extra, _EXTRAS.get(extra, extra)] for extra, name in _get_extra_fields(settings).items()}
    headers = {name: header for name, columns in candidates.items() if (header := _find_header(table, *columns))}
    for role in ("user_id", "timestamp"):
        if role not in headers:
            raise exports.build_format_error(table.label, "Snowplow", f"column {candidates[role][0]}", table.headers)
    return headers


def _align_table(
    table: SourceTable, headers: dict[str, str], field_names: Sequence[str]
) -> tuple[SourceTable, RoleMatch]:
    """Add a null column for each of `field_names` that `table` lacks, and match its columns to roles."""
    if absent := {name: f"absent {name}" for name in field_names if name not in headers}:
        null_columns = ", ".join(f"null::varchar as {quote_identifier(column)}" for column in absent.values())
        columns = [*table.columns, *(Column(column, column) for column in absent.values())]
        sql = f"(select *, {null_columns} from {table.sql})"
        table = replace(table, sql=sql, columns=columns, is_readable_in_place=False)
    non_role_columns = {
        table.get_column(header).sql
        for name, header in headers.items()
        if name not in _ROLE_FIELDS and not name.startswith("extra_")
    }
    if table.is_text and non_role_columns:  # `load_tables` parses null tokens only in columns with a role
        replacements = ", ".join(
            f"case when not {is_null_token(f'{column}::varchar')} then {column} end as {column}"
            for column in non_role_columns
        )
        table = replace(table, sql=f"(select * replace ({replacements}) from {table.sql})")
    all_headers = headers | absent
    roles = {name: all_headers[name] for name in field_names if name in _ROLE_FIELDS}
    return table, RoleMatch(roles, {name: all_headers[name] for name in field_names if name not in roles}, frozenset())


def _validate_events(
    events: PreparedInput, connection: DuckDBPyConnection, settings: Settings
) -> tuple[bool, list[Diagnostic]]:
    """Validate revenue and currency. Return whether any event has a login, and diagnostics of absent events."""
    columns = events.columns | events.extras
    texts = {
        name: f"nullif({quote_identifier(columns[name])}::varchar, '')" if name in columns else "null::varchar"
        for name in _FIELDS
    }
    base_revenue, currency = texts["base_revenue"], texts["currency"]
    lacks_base_revenue = f"{texts['revenue']} is not null and {base_revenue} is null and {currency} is not null"
    [(login_count, currencies, invalid_value)] = connection.execute(
        f"""select
            count({texts["login_id"]}),
            list(distinct upper({currency})) filter ({lacks_base_revenue}),
            min({base_revenue}) filter (isfinite(try_cast({base_revenue} as double)) is not true)
        from {events.relation}"""
    ).fetchall()
    if invalid_value is not None:
        raise InputError(
            f"{events.label}, column 'tr_total_base': {invalid_value[:80]!r} is not a plain number such as 1234.5. "
            "Correct it, or add --column revenue=tr_total_base to parse other number formats."
        )
    if len(currencies or ()) > 1:
        raise InputError(
            f"{events.label}: tr_total is in several currencies ({format_names(sorted(currencies))}) and "
            "tr_total_base is empty. Add a column in one currency, and name it with --column revenue=NAME."
        )
    if not settings.conversion_events:
        return bool(login_count), []
    event_names = f"(select unnest([{texts['event_name']}, {texts['action']}]) as name from {events.relation})"
    event_counts = exports.count_values(connection, event_names, "name")
    diagnostics = exports.build_absent_event_diagnostics(events.label, settings.conversion_events, event_counts)
    return bool(login_count), diagnostics

"""Choose the reader of events by the setting `format`."""

from collections.abc import Sequence

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.formats.exports import Export
from mta_duck.inputs.formats.ga4 import read_ga4
from mta_duck.inputs.formats.ga4_files import select_ga4_files
from mta_duck.inputs.formats.snowplow import read_snowplow
from mta_duck.inputs.readers.discovery import FileSelection
from mta_duck.inputs.table import SourceTable

_READERS = {"ga4": read_ga4, "snowplow": read_snowplow}
# Columns that identify a raw export. Read as plain events, it would get the wrong columns for ids and sources.
_SIGNATURES = {
    "ga4": {"user_pseudo_id", "event_timestamp", "event_params"},
    "snowplow": {"domain_userid", "derived_tstamp", "mkt_source", "mkt_medium"},
}


def select_export_files(selection: FileSelection, context: ReadContext) -> FileSelection:
    is_ga4 = context.input_name == "events" and context.settings.format == "ga4"
    return select_ga4_files(selection) if is_ga4 else selection


def read_export(tables: Sequence[SourceTable], context: ReadContext, label: str) -> Export:
    assert context.settings.format
    return _READERS[context.settings.format](tables, context, label)


def reject_raw_export(columns: Sequence[str], label: str, settings: Settings) -> None:
    """Raise InputError if `columns` are those of an export, and the settings map none of them."""
    headers = {column.lower() for column in columns}
    for format_name, signature in _SIGNATURES.items():
        if signature <= headers and "channel" not in headers and not settings.columns:
            raise InputError(f"{label} is a raw export. Add --format {format_name}, or in dbt the var mta_format.")

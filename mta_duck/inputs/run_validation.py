"""Validate the prepared inputs together and against the settings, and build the run configuration from them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict

from mta_duck.config import limits
from mta_duck.config.run_config import RunConfig
from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs.channel_rules import read_channel_rules
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import validate_column_mappings
from mta_duck.stats.hawkes import visits


def build_run_config(settings: Settings, inputs: Mapping[str, PreparedInput]) -> RunConfig:
    validate_column_mappings(inputs.values(), settings)
    _validate_required_roles(settings, inputs)
    fingerprints = json.dumps({name: prepared.fingerprint for name, prepared in inputs.items()}, sort_keys=True)
    return RunConfig(
        settings=settings,
        inputs={name: asdict(prepared) for name, prepared in inputs.items()},
        channel_rules=[asdict(rule) for rule in read_channel_rules(settings.channel_rules)],
        diagnostics=[asdict(diagnostic) for prepared in inputs.values() for diagnostic in prepared.diagnostics],
        fingerprint=hashlib.sha256(fingerprints.encode()).hexdigest()[:16],
        hawkes_limits={
            "history_length": visits.HISTORY_LENGTH,
            "user_visits": visits.MAX_USER_VISITS,
            "stratum_budget": visits.STRATUM_BUDGET,
            "window_days": visits.WINDOW_DAYS.tolist(),
        },
    )


def validate_label_summary(
    config: RunConfig,
    channel_count: int,
    example_channel: str | None,
    reserved_channel: str | None,
    converting_row_count: int | None,
    max_path_length: int | None,
) -> None:
    """Validate the aggregates of mta_labels."""
    is_path_table = "paths" in config.inputs
    label = config.inputs["paths" if is_path_table else "events"]["label"]
    if channel_count > limits.MAX_CHANNELS:
        advice = (
            "Check path_separator and --column path=NAME."
            if is_path_table
            else "Name the right one with --column channel=NAME, or group campaigns into channels first."
        )
        raise InputError(
            f"{label} has {channel_count:,} different channels, such as {json.dumps(str(example_channel)[:60])}, and "
            f"the limit is {limits.MAX_CHANNELS:,}. That many usually means a wrongly mapped column. {advice}"
        )
    if reserved_channel:
        raise InputError(
            f"A channel is named {reserved_channel}, which the results use for credit that no channel earns. "
            "Rename it, or add it to the setting unknown_channels."
        )
    if converting_row_count and "conversions" in config.inputs:
        raise InputError(
            f"Conversions are given twice: {label} marks {converting_row_count:,} and "
            f"{config.inputs['conversions']['label']} lists its own. Drop one of the two."
        )
    if (max_path_length or 0) > limits.MAX_PATH_LENGTH:
        raise InputError(
            f"{label} has a path of {max_path_length:,} steps, and the limit is {limits.MAX_PATH_LENGTH:,}. "
            "Remove that row, or shorten it."
        )


def _validate_required_roles(settings: Settings, inputs: Mapping[str, PreparedInput]) -> None:
    """Reject a setting that would have no effect because its column is missing."""
    spend = inputs.get("spend")
    if spend and "date" not in spend.columns and (settings.start_date or settings.end_date):
        raise InputError(
            f"{spend.label} has no dates, so its spend cannot be cut to start_date and end_date. "
            "Add a date column; any date within the window will do for spend that is already cut to it."
        )
    if (events := inputs.get("events")) is None or settings.format:
        return
    if settings.direct_landing_pages and "landing_page" not in events.columns:
        raise InputError(
            f"The setting direct_landing_pages needs landing pages, and {events.label} has none. "
            "Name the column with --column landing_page=NAME."
        )
    orders = inputs.get("conversions", events)
    if settings.conversion_events and "event_name" not in orders.columns:
        raise InputError(
            f"The setting conversion_events needs event names, and {orders.label} has none. "
            "Name the column with --column event_name=NAME."
        )

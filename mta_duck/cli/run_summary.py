"""The summary that the terminal shows after a run."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from rich.table import Table

from mta_duck.api import REPORT_NAME
from mta_duck.cli.terminal import MAX_ROWS, create_console, create_table, replace_control_characters
from mta_duck.config.methods import get_methods
from mta_duck.storage.database import DATABASE_NAME, open_database

_MAX_METHODS = 5
_CONSENSUS = "consensus"


def print_run_summary(output_directory: Path) -> None:
    # Imported here, because it loads pandas, which `mta-duck --help` does not need.
    from mta_duck.report import evidence

    database, report = output_directory / DATABASE_NAME, output_directory / REPORT_NAME
    with open_database(database) as connection:
        credit_rows = connection.sql(
            "select method, channel, conversions, share, share_low, share_high from mta_attribution"
        ).fetchall()
        [(journey_count, conversions, revenue, settings_json)] = connection.sql(
            "select journeys, conversions, revenue, settings from mta_run"
        ).fetchall()
        return_rows = connection.sql(
            "select method, channel, spend, revenue, roas, roas_low, roas_high from mta_channel_returns"
        ).fetchall()
        warnings = connection.sql("select example, advice from mta_diagnostics where severity = 'warning'").fetchall()
        channel_evidence = evidence.read_evidence(connection)

    console = create_console()
    console.print(f"\n{journey_count:,.0f} journeys, {conversions:,.10g} conversions, revenue {revenue:,.2f}")
    if credit_rows:
        methods = select_methods(method for method, *_ in credit_rows)
        console.print(_build_credit_table(credit_rows, methods))
        if return_rows:
            labels = evidence.label_unjudged_channels(channel_evidence)
            console.print(_build_returns_table(return_rows, methods[-1], labels))
        if any(method == _CONSENSUS and low is not None for method, *_, low, _ in credit_rows):
            console.print("The consensus ranges hold the disagreement between models as well as sampling noise.")
        for describe in (evidence.describe_trust, evidence.describe_unjudged_channels, evidence.describe_next_test):
            if line := " ".join(describe(channel_evidence)):
                console.print(replace_control_characters(line))
    for example, advice in warnings:
        message = f"Warning: {advice}" + (f" ({example})" if example else "")
        console.print(replace_control_characters(message), style="yellow")
    console.print(f"Tables: {database}", soft_wrap=True)
    if (settings := json.loads(settings_json))["engine"] == "spark":
        console.print(f"Spark tables: {settings['spark_schema']}.mta_*")
    if report.exists():
        console.print(f"Report: {report}", soft_wrap=True)


def select_methods(names: Iterable[str]) -> list[str]:
    """Return at most _MAX_METHODS of `names`, in registry order but with the lead method last.

    Unless `consensus` leads, a method that is not a default does, because it was requested explicitly.
    """
    methods = get_methods(list(names))
    lead_method = max(methods, key=lambda method: method.lead_priority)
    if lead_method.name != _CONSENSUS:
        lead_method = max(methods, key=lambda method: (not method.is_default, method.lead_priority))
    methods.remove(lead_method)
    compared_methods = sorted(methods, key=lambda method: -method.comparison_priority)[: _MAX_METHODS - 1]
    return [*(method.name for method in methods if method in compared_methods), lead_method.name]


def _build_credit_table(rows: list[tuple], methods: list[str]) -> Table:
    """Return conversions by channel and method, in descending order of the last method's conversions."""
    conversions = {(method, channel): value for method, channel, value, *_ in rows}
    lead_method = methods[-1]
    lead_shares = {channel: shares for method, channel, _, *shares in rows if method == lead_method}
    channels = sorted(
        {channel for _, channel in conversions},
        key=lambda channel: (-conversions.get((lead_method, channel), 0), channel),
    )

    table = create_table(["Conversions", *methods, f"{lead_method} share"], len(channels))
    for channel in channels[:MAX_ROWS]:
        share, low, high = lead_shares.get(channel, (0, None, None))
        interval = "" if low is None or high is None else f" ({100 * low:.1f}-{100 * high:.1f})"
        cells = (f"{conversions.get((method, channel), 0):,.1f}" for method in methods)
        table.add_row(replace_control_characters(channel), *cells, f"{share:.1%}{interval}")
    return table


def _build_returns_table(rows: list[tuple], lead_method: str, labels: Mapping[str, str]) -> Table:
    """Return the returns under `lead_method`, in descending order of spend. `labels` replaces channel names."""
    lead_rows = sorted((values for method, *values in rows if method == lead_method), key=lambda values: -values[1])
    table = create_table(["Returns", "spend", f"{lead_method} revenue", "ROAS"], len(lead_rows))
    for channel, spend, revenue, roas, low, high in lead_rows[:MAX_ROWS]:
        interval = "" if low is None else f" ({low:.2f}-{high:.2f})"
        roas_cell = "" if roas is None else f"{roas:.2f}{interval}"
        label = replace_control_characters(labels.get(channel, channel))
        table.add_row(label, f"{spend:,.0f}", f"{revenue:,.0f}", roas_cell)
    return table

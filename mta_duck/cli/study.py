"""`mta-duck study`."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from mta_duck import api
from mta_duck.cli import options
from mta_duck.cli.terminal import MAX_ROWS, create_console, create_table, replace_control_characters, show_progress
from mta_duck.storage.database import DATABASE_NAME

if TYPE_CHECKING:
    from mta_duck.domain.findings import Findings

DESCRIPTION = "Test the methods, or the cost of lost tracking."

_INPUT_DESCRIPTIONS = options.INPUT_DESCRIPTIONS | {
    "clicks": "session clicks, for cookie-deletion",
    "buys": "session purchases, for cookie-deletion",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_options(parser, _INPUT_DESCRIPTIONS)
    options.add_setting_options(parser)
    options.add_output_option(parser)
    parser.add_argument("name", choices=api.STUDIES)


def execute_command(arguments: argparse.Namespace) -> None:
    inputs, settings = options.get_inputs(arguments, _INPUT_DESCRIPTIONS), options.parse_settings(arguments)
    with show_progress(show_time_remaining=True) as progress:
        findings, report = api.execute_study(arguments.name, inputs, settings, arguments.output_directory, progress)
    _print_findings(findings, report)


def _print_findings(findings: Findings, report: Path) -> None:
    console = create_console()
    console.print(f"\n{findings.title}", style="bold")
    console.print(replace_control_characters(findings.answer))
    section = findings.sections[0]
    if section.table is not None:
        table = create_table([str(column) for column in section.table.columns], len(section.table))
        for row in section.table.head(MAX_ROWS).to_dict("records"):
            table.add_row(*(_format_cell(value, column in section.percent_columns) for column, value in row.items()))
        console.print(table)
    console.print(f"Tables: {report.parent / DATABASE_NAME}\nReport: {report}", soft_wrap=True)


def _format_cell(value: object, is_percent: bool) -> str:
    if not isinstance(value, float):
        return replace_control_characters(str(value))
    if math.isnan(value):
        return ""
    return format(value, ".2%" if is_percent else ",.0f" if abs(value) >= 1e3 else ".4g")

"""`mta-duck run`."""

import argparse

from mta_duck import api
from mta_duck.cli import options
from mta_duck.cli.run_summary import print_run_summary
from mta_duck.cli.terminal import show_progress

DESCRIPTION = "Attribute the conversions of a path table or a click log."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_options(parser, options.INPUT_DESCRIPTIONS)
    options.add_setting_options(parser)
    options.add_output_option(parser)
    parser.add_argument("--no-report", dest="report", action="store_false", help="write only the database")
    parser.add_argument("--engine", help="duckdb, the default, or spark for events too large for one machine")
    parser.add_argument("--master", metavar="URL", help="the Spark master; default: local")


def execute_command(arguments: argparse.Namespace) -> None:
    inputs, settings = options.get_inputs(arguments, options.INPUT_DESCRIPTIONS), options.parse_settings(arguments)
    with show_progress() as progress:
        api.execute_run(inputs, settings, arguments.output_directory, arguments.report, progress)
    print_run_summary(arguments.output_directory)

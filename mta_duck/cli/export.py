"""`mta-duck export`."""

import argparse

from mta_duck.cli.options import add_output_option
from mta_duck.cli.terminal import show_progress
from mta_duck.storage.export import FILE_FORMATS, export_tables

DESCRIPTION = "Write the tables of a run as files."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_option(parser)
    parser.add_argument("--to", dest="file_format", choices=FILE_FORMATS, default="parquet", help="default: parquet")


def execute_command(arguments: argparse.Namespace) -> None:
    with show_progress() as progress:
        files = export_tables(arguments.output_directory, arguments.file_format, progress)
    print(f"Wrote {len(files)} tables to {files[0].parent}")

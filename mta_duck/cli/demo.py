"""`mta-duck demo`."""

import argparse
import tempfile
from pathlib import Path

from mta_duck import api
from mta_duck.cli.options import add_output_option
from mta_duck.cli.run_summary import print_run_summary
from mta_duck.cli.terminal import show_progress

DESCRIPTION = "Attribute a simulated shop's orders."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_option(parser)


def execute_command(arguments: argparse.Namespace) -> None:
    from mta_duck.simulate import demo

    with tempfile.TemporaryDirectory() as input_directory, show_progress() as progress:
        inputs = demo.write_inputs(Path(input_directory))
        api.execute_run(inputs, demo.SETTINGS, arguments.output_directory, True, progress)
    print_run_summary(arguments.output_directory)

"""The `mta-duck` command."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence

from mta_duck.cli import demo, export, run, study
from mta_duck.cli.terminal import print_error
from mta_duck.config.project import VERSION
from mta_duck.errors import InputError, ResourceError
from mta_duck.execution.isolation import GC_THRESHOLD

# Each module has DESCRIPTION, add_arguments(parser) and execute_command(arguments).
_COMMANDS = {"demo": demo, "run": run, "export": export, "study": study}


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit code: 0, 1 for a ResourceError, 2 for an InputError, or 130 for an interrupt."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the encoding may lack a character of a channel name
    arguments = build_parser().parse_args(argv)
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # skips the garbage collection at interpreter shutdown
    try:
        arguments.execute_command(arguments)
    except (InputError, ResourceError) as error:
        print_error(str(error))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print_error("Interrupted. Previous results are unchanged.")
        return 130
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mta-duck", description="Multi-touch attribution on DuckDB and dbt.")
    parser.add_argument("--version", action="version", version=f"mta-duck {VERSION}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in _COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.DESCRIPTION, description=command.DESCRIPTION)
        subparser.set_defaults(execute_command=command.execute_command)
        command.add_arguments(subparser)
    return parser

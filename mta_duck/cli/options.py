"""The options that commands share, and their conversion to inputs and settings."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from mta_duck import api
from mta_duck.config.methods import METHODS
from mta_duck.config.settings import Settings
from mta_duck.errors import InputError

INPUT_DESCRIPTIONS = {
    "paths": "a path table: path, total_conversions, total_conversion_value, total_null",
    "events": "a click log: user_id, timestamp, and channel or source and medium; may be a glob",
    "conversions": "conversions, if the events do not contain them",
    "users": "every user, exposed or not, with any confounders",
    "spend": "spend by channel",
    "experiments": "lift tests: channel, start_date, end_date, incremental_conversions, standard_error",
}


class _SingleInputAction(argparse.Action):
    """Reject several values, such as an unquoted glob's, and a repeated option, of which argparse keeps the last."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, option_string: Any = None) -> None:
        if len(values) > 1 or getattr(namespace, self.dest):
            parser.exit(
                2, f'mta-duck: {option_string} takes one file, directory or glob. Put a glob in quotes: "*.csv".\n'
            )
        setattr(namespace, self.dest, values[0])


def add_input_options(parser: argparse.ArgumentParser, descriptions: Mapping[str, str]) -> None:
    for name, description in descriptions.items():
        parser.add_argument(f"--{name}", metavar="FILE", nargs="+", action=_SingleInputAction, help=description)


def add_setting_options(parser: argparse.ArgumentParser) -> None:
    opt_in_methods = ", ".join(method.name for method in METHODS.values() if not method.is_default)
    parser.add_argument("--format", help="ga4 or snowplow, for a raw export")
    parser.add_argument("--column", action="append", default=[], metavar="ROLE=NAME", help="map a role to a column")
    parser.add_argument(
        "--methods", metavar="A,B", help=f"default: all that the input supports, except {opt_in_methods}"
    )
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting, in YAML")


def add_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        default=Path(api.DEFAULT_OUTPUT_DIRECTORY),
        metavar="DIR",
        help="the output directory",
    )


def get_inputs(arguments: argparse.Namespace, descriptions: Mapping[str, str]) -> dict[str, str]:
    """Return the path of each input in `descriptions` whose option is present."""
    return {name: path for name in descriptions if (path := getattr(arguments, name)) is not None}


def parse_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the unvalidated settings. A dedicated option, such as --methods, overrides --set."""
    texts = {name.removeprefix("mta_"): text for name, text in _parse_assignments("--set", arguments.set).items()}
    settings = {name: _parse_setting_value(name, text) for name, text in texts.items()}
    settings |= {name: value for name in ("format", "engine", "master") if (value := getattr(arguments, name, None))}
    if arguments.methods:
        settings["methods"] = [method.strip() for method in arguments.methods.split(",")]
    if arguments.column:
        settings["columns"] = _parse_assignments("--column", arguments.column)
    return settings


def _parse_assignments(option: str, assignments: Sequence[str]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        name, separator, value = assignment.partition("=")
        if not separator:
            raise InputError(f"{option} takes NAME=VALUE, and {assignment!r} has no '='.")
        values[name.strip()] = value
    return values


def _parse_setting_value(name: str, text: str) -> Any:
    """Parse `text` as YAML, but keep strings literal for a string setting: `>` is a separator, `[no, 01]` two names."""
    has_string, has_list = Settings.has_type(name, str), Settings.has_type(name, list)
    is_string = (has_string and not has_list and not Settings.has_type(name, dict)) or text in Settings.get_choices(
        name
    )
    is_string_list = has_string and has_list
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    if not is_quoted and ((is_string and text != "null") or (is_string_list and not text.startswith("["))):
        return text
    try:
        return yaml.load(text, yaml.BaseLoader if is_string_list else yaml.SafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(
            f"The setting {name} cannot be {text!r}, which is not YAML. Write a list as [a, b]."
        ) from error

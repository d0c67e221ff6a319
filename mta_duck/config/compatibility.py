"""Check that the settings and the kinds of input fit together."""

from collections.abc import Collection

from mta_duck.config.methods import METHODS, get_methods
from mta_duck.config.settings import Settings
from mta_duck.errors import InputError

_EVENT_INPUTS = ("conversions", "users")
_EVENT_SETTINGS = ("start_date", "end_date", "direct_landing_pages", "conversion_events", "format")


def validate_compatibility(settings: Settings, input_names: Collection[str]) -> None:
    if ("events" in input_names) == ("paths" in input_names):
        raise InputError("Give either events or paths: --events or --paths, or in dbt the var mta_events or mta_paths.")
    if "paths" in input_names:
        conflicts = [f"The input {name}" for name in _EVENT_INPUTS if name in input_names]
        conflicts += [f"The method {method.name}" for method in get_methods(settings.methods) if method.requires_events]
        conflicts += [f"The setting {name}" for name in _EVENT_SETTINGS if getattr(settings, name)]
        if conflicts:
            raise InputError(f"{conflicts[0]} needs events, and the input is a path table. Leave it out.")
    if settings.start_date and settings.end_date and settings.start_date > settings.end_date:
        raise InputError(f"The setting start_date, {settings.start_date}, is after end_date, {settings.end_date}.")
    if settings.master and settings.engine != "spark":
        raise InputError(f"The setting master, {settings.master!r}, is for Spark. Add --engine spark, or leave it out.")
    if not sum(settings.position_weights):
        raise InputError("The setting position_weights is all zeros. Make at least one weight greater than 0.")


def resolve_methods(settings: Settings, input_names: Collection[str]) -> Settings:
    """Validate `settings`, and list its methods in registry order. The default is all that the input supports."""
    validate_compatibility(settings, input_names)
    has_events = "events" in input_names
    defaults = [
        name for name, method in METHODS.items() if method.is_default and (has_events or not method.requires_events)
    ]
    return settings.model_copy(
        update={"methods": [method.name for method in get_methods(settings.methods or defaults)]}
    )

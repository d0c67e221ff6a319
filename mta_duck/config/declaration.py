"""Declare typed settings, and parse values against their declarations."""

import datetime
import difflib
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, TypeAliasType, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mta_duck.errors import InputError


def declare_setting(default: Any, description: str, rule: str | None = None, **constraints: Any) -> Any:
    """`rule` completes "It must be ...". It defaults to the choices of a Literal, or the bounds of an integer."""
    if rule is None and "ge" in constraints:
        rule = f"a whole number from {constraints['ge']} " + (
            f"to {constraints['le']}" if "le" in constraints else "up"
        )
    return Field(default, description=description, json_schema_extra={"rule": rule}, **constraints)


class SettingsModel(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any] | None = None) -> Self:
        """Validate `values`, in which None means the default. Raise InputError for the first invalid name or value."""
        values = values or {}
        for name in values:
            cls.validate_name(name)
        coerced = {name: cls._coerce_value(name, value) for name, value in values.items() if value is not None}
        try:
            return cls(**coerced)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            rule = cls.model_fields[name].json_schema_extra["rule"]  # type: ignore[index]
            if (choices := cls.get_choices(name)) and (rule is None or len(first["loc"]) > 1):
                message = f"{first['input']!r}. Choose from: {', '.join(map(str, choices))}"
            else:
                message = f"{coerced[name]!r}. It must be {rule}."
            raise InputError(f"The setting {name} cannot be {message}") from None

    @classmethod
    def validate_name(cls, name: str, other_names: Collection[str] = ()) -> None:
        """`other_names` are also suggested in the error."""
        if name not in cls.model_fields:
            matches = difflib.get_close_matches(name, [*cls.model_fields, *other_names], n=1)
            hint = (
                f"Did you mean {matches[0]}?" if matches else f"The settings are {', '.join(sorted(cls.model_fields))}."
            )
            raise InputError(f"There is no setting {name!r}. {hint}")

    @classmethod
    def has_type(cls, name: str, expected: type) -> bool:
        """Whether `expected` occurs anywhere in the annotation of the setting `name`."""
        field = cls.model_fields.get(name)
        return field is not None and any(
            (get_origin(part) or part) is expected for part in _walk_type(field.annotation)
        )

    @classmethod
    def get_choices(cls, name: str) -> list[Any]:
        parts = _walk_type(cls.model_fields[name].annotation) if name in cls.model_fields else ()
        return [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]

    @classmethod
    def _coerce_value(cls, name: str, value: Any) -> Any:
        """Convert the types that YAML or a Python caller may use for the same value."""

        def coerce_scalar(scalar: Any) -> Any:
            is_number = isinstance(scalar, int | float)
            if isinstance(scalar, datetime.date | PurePath) or (is_number and cls.has_type(name, str)):
                return str(scalar)
            if isinstance(scalar, bool) and not cls.has_type(name, bool):
                return str(scalar)  # True equals 1, so a Literal would accept it
            if isinstance(scalar, float) and scalar.is_integer() and not cls.has_type(name, float):
                return int(scalar)
            return scalar

        if cls.has_type(name, list):
            return [coerce_scalar(item) for item in (value if isinstance(value, list | tuple) else [value])]
        return coerce_scalar(value)


def _walk_type(annotation: Any) -> Iterator[Any]:
    """Yield `annotation` and every type nested in it."""
    yield annotation
    if isinstance(annotation, TypeAliasType):
        yield from _walk_type(annotation.__value__)
    elif get_origin(annotation) is not Literal:
        arguments = get_args(annotation)
        for argument in arguments[:1] if get_origin(annotation) is Annotated else arguments:
            yield from _walk_type(argument)

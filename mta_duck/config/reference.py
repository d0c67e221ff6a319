"""Derive `help()`, docs/settings.md and the SQL defaults from the declarations. `make generate` writes the files."""

import inspect
import json
import textwrap
from pathlib import Path
from typing import Any

import yaml

from mta_duck.config.project import PROJECT_DIR
from mta_duck.config.settings import Settings

_PAGE_MARKER = "<!-- Generated from mta_duck/config/settings.py by `make generate`. -->\n"


def render_settings_help() -> str:
    entries = (f"{name}={field.default!r}: {field.description}." for name, field in Settings.model_fields.items())
    return "\n".join(textwrap.fill(entry, 116, subsequent_indent="    ") for entry in entries)


def render_generated_files() -> dict[Path, str]:
    page = PROJECT_DIR / "docs/settings.md"
    return {
        page: page.read_text().partition(_PAGE_MARKER)[0] + _PAGE_MARKER + _render_settings_tables(),
        PROJECT_DIR / "macros/config/get_default_settings.sql": _render_defaults_macro(),
    }


def _render_settings_tables() -> str:
    lines = []
    for group in reversed(Settings.__bases__):
        lines += ["", f"## {inspect.getdoc(group)}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        for name in group.__annotations__:
            field = Settings.model_fields[name]
            lines.append(f"| `{name}` | `{_format_yaml(field.default)}` | {field.description} |")
    return "\n".join(lines) + "\n"


def _format_yaml(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, width=200).strip()[1:-1]


def _render_defaults_macro() -> str:
    entries = ",\n".join(f"        {json.dumps(name)}: {json.dumps(value)}" for name, value in Settings())
    return (
        "{# Generated from mta_duck/config/settings.py by `make generate`. dbt needs these while it parses. #}\n"
        "{% macro get_default_settings() %}\n"
        f"    {{{{ return(fromjson('{{\n{entries}\n    }}')) }}}}\n"
        "{% endmacro %}\n"
    )


def write_generated_files() -> None:
    for file, text in render_generated_files().items():
        file.write_text(text)

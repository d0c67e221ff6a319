"""Read a user's file of channel rules."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mta_duck.errors import InputError

FIELDS = ("source", "medium", "campaign", "referrer", "landing_page", "click_id", "default_channel")
_EXAMPLE = "- {channel: Newsletter, source: mailchimp}"


@dataclass(frozen=True)
class ChannelRule:
    channel: str
    patterns: dict[str, str]  # field -> a regular expression for its full lowercase value; all must match


class _TextLoader(yaml.BaseLoader):
    """Load every scalar as a string, so that `no` and `010` are not coerced, and reject duplicate keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a field is given twice", problem_mark=node.start_mark)
        return mapping


def read_channel_rules(file: str | None) -> list[ChannelRule]:
    """Return the rules in `file`, in order of precedence."""
    if file is None:
        return []
    path = Path(file).expanduser()
    try:
        rules = yaml.load(path.read_bytes(), _TextLoader)
    except OSError as error:
        raise InputError(f"The setting channel_rules names {file!r}: {error.strerror}. Check the path.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path.name}, line {line}, is not valid YAML: {error.problem}. "
            "Indent with spaces, put several values in [brackets], and quote a value that starts with *."
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    if not isinstance(rules, list) or not rules:
        raise InputError(f"{path.name} is not a YAML list of rules. Write item like this: {_EXAMPLE}")
    return [_parse_rule(rule, f"{path.name}, rule {number}") for number, rule in enumerate(rules, start=1)]


def _parse_rule(raw_rule: Any, location: str) -> ChannelRule:
    entries = {key.strip().lower(): value for key, value in raw_rule.items()} if isinstance(raw_rule, dict) else {}
    channel = entries.pop("channel", None)
    if not isinstance(channel, str) or not channel.strip() or not entries:
        raise InputError(f"{location} needs one channel and at least one condition, like this: {_EXAMPLE}")
    patterns = {}
    for field, value in entries.items():
        if field not in FIELDS:
            raise InputError(f"{location}: there is no field {field!r}. Choose from: {', '.join(FIELDS)}")
        values = value if isinstance(value, list) else [value]
        if not values or not all(isinstance(item, str) for item in values):
            raise InputError(f"{location}: {field} cannot be {value!r}. It must be a string or a list of strings.")
        patterns[field] = f"^(?:{'|'.join(_build_pattern(field, item) for item in values)})$"
    return ChannelRule(channel.strip(), patterns)


def _build_pattern(field: str, value: str) -> str:
    """Translate a `*` wildcard to a regex. A page is reduced to its path, a referrer to its host."""
    text = value.strip().lower()
    if field == "landing_page" and text:
        text = re.sub(r"^https?://[^/]*", "", text).strip("/")
        text = text if text.startswith("*") else f"/{text}"
    if field == "referrer":
        text = re.sub(r"^(https?://)?(www\.)?|/.*", "", text)
    literal = ".*".join(re.sub(r"([\\.+?^$|()\[\]{}])", r"\\\1", part) for part in text.split("*"))
    return f"(?:www[.])?{literal}" if field in ("source", "referrer") and text else literal

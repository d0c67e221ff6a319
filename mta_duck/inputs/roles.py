"""Match column names to roles."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from mta_duck.config.settings import Settings
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.schema import ALTERNATIVE_ROLES, ROLES

DERIVED_COVARIATES = ("date", "week")
_CURRENCY_SUFFIX = re.compile(r"\(\s*([A-Z]{3}|[$€£¥])\s*\)\s*$")  # as in "Amount spent (USD)"


@dataclass(frozen=True)
class RoleMatch:
    columns: dict[str, str]  # role -> column
    extras: dict[str, str]  # covariate or confounder -> column
    mappings: frozenset[str]  # the keys of the `columns` setting that applied
    date_column: str | None = None  # supplies the date where the timestamp column has only the time of day

    def get_aliased_columns(self) -> dict[str, str]:
        """Return the part of `columns` that was matched by an alias or a fallback."""
        mapped_roles = {key.rpartition(".")[2] for key in self.mappings}
        return {
            role: column
            for role, column in self.columns.items()
            if _normalize_header(column) != _normalize_header(role) and role not in mapped_roles
        }


def match_roles(input_name: str, columns: Sequence[str], settings: Settings, label: str) -> RoleMatch:
    """Match `columns` to roles. Raise InputError if a required role has no column, or any role has several."""
    mapped, mapping_keys = _apply_column_mappings(input_name, columns, settings, label)
    matched = {}
    for role in ROLES[input_name]:
        candidates = [mapped[role]] if role in mapped else _find_candidates(input_name, role, columns, mapped.values())
        if len(candidates) > 1:
            raise _build_ambiguity_error(label, input_name, role, candidates)
        if candidates:
            matched[role] = candidates[0]
    if input_name == "paths":
        _choose_count_or_flag(matched, mapped)
    alternatives = ALTERNATIVE_ROLES.get(input_name, ())
    missing = [role for role, definition in ROLES[input_name].items() if definition.is_required and role not in matched]
    if missing or (alternatives and matched.keys().isdisjoint(alternatives)):
        role = (missing or alternatives)[0]
        raise InputError(
            f"{label} has no column for {role}. Its columns are {format_names(columns)}. "
            f"Name the right one with --column {role}=NAME."
        )
    extras = {}
    for extra in (*settings.covariates, *settings.confounders):
        if candidates := _find_by_name(extra, columns) or ([matched[extra]] if extra in matched else []):
            extras[extra] = candidates[0]
    date_columns = [column for column in columns if _normalize_header(column) in ("date", "day", "eventdate")]
    may_lack_date = _normalize_header(matched.get("timestamp", "")) in ("time", "eventtime")
    date_column = date_columns[0] if may_lack_date and len(date_columns) == 1 else None
    return RoleMatch(matched, extras, frozenset(mapping_keys), date_column)


def build_role_diagnostics(headers: Sequence[str], match: RoleMatch, label: str) -> list[Diagnostic]:
    """Report the columns that were matched by alias and those that were not read, to expose a wrong match."""
    diagnostics = []
    if aliased := match.get_aliased_columns():
        advice = f"{label}: columns were matched to roles by name. To change one, add --column ROLE=NAME."
        pairs = ", ".join(f"{role}={header}" for role, header in aliased.items())
        diagnostics.append(Diagnostic("column_aliases", "info", advice, len(aliased), pairs))
    used = {"", *match.columns.values(), *match.extras.values(), match.date_column}
    if unused := [header for header in headers if header not in used]:
        advice = f"{label}: these columns have no role and were not read. To give one a role, add --column ROLE=NAME."
        diagnostics.append(Diagnostic("unused_columns", "info", advice, len(unused), format_names(unused, limit=8)))
    return diagnostics


def find_alternative_user_columns(match: RoleMatch, columns: Sequence[str]) -> list[str]:
    """Return the unmatched `columns` that are aliases of user_id, unless the `columns` setting maps that role."""
    if "user_id" not in match.columns or any(key.endswith("user_id") for key in match.mappings):
        return []
    aliases = _get_header_tiers("events", "user_id")[1]
    return [name for name in columns if _normalize_header(name) in aliases and name not in match.columns.values()]


def count_known_headers(input_name: str, cells: Sequence[str], settings: Settings) -> int:
    """Count the distinct `cells` that would match a role if they were headers."""
    known = {header for role in ROLES[input_name] for tier in _get_header_tiers(input_name, role) for header in tier}
    known.update(map(_normalize_header, settings.columns.values()))
    return len(known.intersection(map(_normalize_header, cells)))


def validate_column_mappings(inputs: Iterable[PreparedInput], settings: Settings) -> None:
    """Reject a column mapping that no input used, and a covariate or confounder that no input has."""
    inputs = list(inputs)
    labels = " or ".join(prepared.label for prepared in inputs)
    for key, column in settings.columns.items():
        if not any(key in prepared.mappings for prepared in inputs):
            raise InputError(
                f"--column {shlex.quote(f'{key}={column}')} was not used: there is no column {column!r} "
                f"that can take that role in {labels}. Correct or remove it."
            )
    available_extras = {extra for prepared in inputs for extra in prepared.extras}
    for setting, derived in (("covariates", DERIVED_COVARIATES), ("confounders", ())):
        for extra in getattr(settings, setting):
            if extra not in available_extras and extra not in derived:
                raise InputError(
                    f"The setting {setting} names {extra!r}, which is not a column of {labels}. Correct or remove it."
                )


def format_names(names: Sequence[str], limit: int = 20) -> str:
    """Format at most `limit` of `names` for a message."""
    suffix = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(repr(name[:40]) for name in names[:limit]) + suffix


def _apply_column_mappings(
    input_name: str, columns: Sequence[str], settings: Settings, label: str
) -> tuple[dict[str, str], set[str]]:
    """Return the columns that the `columns` setting maps in this input, by role, and the keys that applied."""
    mapped, applied_keys = {}, set()
    for key in sorted(settings.columns, key=lambda key: "." in key):  # "spend.channel" overrides "channel"
        scope, _, role = key.rpartition(".")
        valid_roles = ROLES.get(scope, {}) if scope else {role for roles in ROLES.values() for role in roles}
        if role not in valid_roles:
            raise InputError(
                f"--column {key}: there is no such role. The roles of {input_name} are {', '.join(ROLES[input_name])}."
            )
        if scope not in ("", input_name) or role not in ROLES[input_name]:
            continue
        candidates = _find_by_name(settings.columns[key], columns)
        if len(candidates) > 1:
            raise _build_ambiguity_error(label, input_name, role, candidates)
        if candidates:
            mapped[role] = candidates[0]
            applied_keys.add(key)
        elif scope:
            raise InputError(
                f"{label} has no column {settings.columns[key]!r}, which --column {key} names. "
                f"Its columns are {format_names(columns)}."
            )
    return mapped, applied_keys


def _choose_count_or_flag(matched: dict[str, str], mapped: dict[str, str]) -> None:
    """Keep one of total_conversions and converted. Without total_null, a column named "conversion" is a flag."""
    is_flag = _normalize_header(matched.get("total_conversions", "")) == "conversion" and "total_null" not in matched
    if is_flag and "total_conversions" not in mapped:
        matched.setdefault("converted", matched.pop("total_conversions"))
    if "total_conversions" in matched and "converted" in matched:
        del matched["total_conversions" if "converted" in mapped else "converted"]


def _find_candidates(input_name: str, role: str, columns: Sequence[str], mapped_columns: Collection[str]) -> list[str]:
    """Return the `columns` in the first header tier that has any. Aliases do not match `mapped_columns`."""
    role_name, *alias_tiers = _get_header_tiers(input_name, role)
    unmapped = [column for column in columns if column not in mapped_columns]
    tiers = [[column for column in columns if _normalize_header(column) in role_name]]
    tiers += [[column for column in unmapped if _normalize_header(column) in headers] for headers in alias_tiers]
    return next(filter(None, tiers), [])


def _find_by_name(name: str, columns: Sequence[str]) -> list[str]:
    exact_matches = [column for column in columns if column == name]
    return exact_matches or [column for column in columns if _normalize_header(column) == _normalize_header(name)]


def _build_ambiguity_error(label: str, input_name: str, role: str, candidates: Sequence[str]) -> InputError:
    if len(set(candidates)) == 1:
        return InputError(
            f"{label}: {len(candidates)} columns are named {candidates[0]!r}. Rename or delete all but one."
        )
    option = shlex.quote(f"{input_name}.{role}={candidates[0]}")
    return InputError(
        f"{label}: the columns {format_names(candidates)} each match the role {role}. "
        f"Choose one, as in --column {option}"
    )


@cache
def _get_header_tiers(input_name: str, role: str) -> list[set[str]]:
    """Return the normalized role name, aliases and fallbacks."""
    definition = ROLES[input_name][role]
    tiers = (role, definition.aliases, definition.fallbacks)
    return [{_normalize_header(header) for header in tier.split(",") if header} for tier in tiers]


@lru_cache(maxsize=4096)
def _normalize_header(header: str) -> str:
    """Remove case, spacing, a currency suffix and punctuation other than %, since a percentage is not an amount."""
    return re.sub(r"[^\w%]+|_", "", _CURRENCY_SUFFIX.sub("", header).casefold()) or header

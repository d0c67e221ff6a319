"""Validate typed columns in one aggregate query, on DuckDB or Spark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from mta_duck.errors import InputError
from mta_duck.inputs.empty_cells import build_empty_conditions, build_empty_diagnostics
from mta_duck.inputs.fingerprints import fingerprint_rows
from mta_duck.inputs.non_data_rows import is_total_label
from mta_duck.inputs.parsers.numbers import is_valid_number
from mta_duck.inputs.parsers.times import is_valid_time
from mta_duck.inputs.prepared import PreparedInput
from mta_duck.inputs.roles import RoleMatch
from mta_duck.inputs.schema import ROLES, Kind
from mta_duck.storage.quoting import quote_identifier

type TypeFamily = Literal["text", "integer", "fractional", "boolean", "date", "timestamp", "timestamptz", "other"]

_ROW_HASH_FUNCTIONS = {"duckdb": "hash", "spark": "xxhash64"}
_ROLES_WITH_TOTALS = (("paths", "path"), ("spend", "channel"))


@dataclass(frozen=True)
class TypeRule:
    families: tuple[TypeFamily, ...]  # accepted without conversion
    cast_type: str  # suggested for a column of another type
    expected_value: str  # for messages


TYPE_RULES: dict[Kind, TypeRule] = {
    "id": TypeRule(("text", "integer"), "string", "an id"),
    "text": TypeRule(("text", "integer"), "string", "data, but a total of other rows"),
    "amount": TypeRule(("integer", "fractional"), "double", "a finite number"),
    "count": TypeRule(("integer", "fractional"), "double", "a finite number from 0 up"),
    "integer": TypeRule(("integer",), "bigint", "a 64-bit integer"),
    "flag": TypeRule(("boolean", "integer", "fractional"), "boolean", "0 or 1"),
    "time": TypeRule(("timestamp", "timestamptz", "date"), "timestamp", "a time from 1901 to 2199"),
    "date": TypeRule(("date", "timestamp"), "date", "a date from 1901 to 2199"),
}


@dataclass(frozen=True)
class ValidationResult:
    prepared: PreparedInput  # usable only if `invalid_counts` is empty
    invalid_counts: dict[str, int]  # role -> rows with an invalid value, where there are any
    extra_counts: list[int]  # one for each of the caller's `extra_conditions`


@dataclass(frozen=True)
class TypedColumns:
    """The matched columns of a relation whose engine reports their types."""

    input_name: str
    match: RoleMatch
    families: Mapping[str, TypeFamily]  # by column
    dialect: Literal["duckdb", "spark"]

    def get_rule(self, role: str) -> TypeRule:
        return TYPE_RULES[ROLES[self.input_name][role].kind]

    def quote_column(self, role: str) -> str:
        return quote_identifier(self.match.columns[role], self.dialect)

    def find_mistyped_role(self) -> str | None:
        """Return the first role whose column type requires conversion."""
        columns = self.match.columns
        return next(
            (role for role in columns if self.families[columns[role]] not in self.get_rule(role).families), None
        )

    def build_invalid_condition(self, role: str) -> str | None:
        """Return SQL that is true for an invalid value of `role`, or None if its type has no invalid values."""
        value = self.quote_column(role)
        match ROLES[self.input_name][role].kind:
            case "amount" | "count" as kind:
                return f"not {is_valid_number(f'cast({value} as double)', kind)}"
            case "time" | "date":
                return f"{value} is null or not {is_valid_time(value)}"
            case "integer":
                return f"{value} > {2**63 - 1}"
            case "flag" if self.families[self.match.columns[role]] != "boolean":
                return f"{value} not in (0, 1)"
            case "text" if (self.input_name, role) in _ROLES_WITH_TOTALS:
                return is_total_label(f"cast({value} as string)", self.dialect)
        return None

    def validate_values(
        self,
        fetch_row: Callable[[str], Sequence[Any]],
        relation: str,
        label: str,
        *,
        files: Sequence[str] = (),
        extra_conditions: Sequence[str] = (),
    ) -> ValidationResult:
        """Scan `relation` once through `fetch_row`. Rows are checksummed only if there are no `files` to hash."""
        columns = self.match.columns
        invalid = {role: condition for role in columns if (condition := self.build_invalid_condition(role))}
        empty = build_empty_conditions(self.input_name, {role: self.quote_column(role) for role in columns})
        used_columns = (
            quote_identifier(name, self.dialect) for name in (*columns.values(), *self.match.extras.values())
        )
        aggregates = [
            "count(*)",
            "0" if files else f"sum({_ROW_HASH_FUNCTIONS[self.dialect]}({', '.join(used_columns)}))",
            *(f"count(*) filter (where {sql})" for sql in (*invalid.values(), *empty.values(), *extra_conditions)),
        ]
        row_count, checksum, *counts = fetch_row(f"select {', '.join(aggregates)} from {relation}")
        remaining_counts = iter(counts)
        invalid_counts = {role: count for role in invalid if (count := next(remaining_counts))}
        empty_counts = {role: next(remaining_counts) for role in empty}
        prepared = PreparedInput(
            label=label,
            files=tuple(files),
            relation=relation,
            columns=columns,
            extras=self.match.extras,
            is_local_time="timestamp" in columns and self.families[columns["timestamp"]] != "timestamptz",
            rows=row_count,
            fingerprint=fingerprint_rows(row_count, checksum),
            diagnostics=tuple(build_empty_diagnostics(label, columns, empty_counts)),
            mappings=self.match.mappings,
        )
        return ValidationResult(prepared, invalid_counts, list(remaining_counts))


def validate_row_count(prepared: PreparedInput, input_name: str) -> None:
    """Reject an input with no rows. Only conversions may be empty."""
    if not prepared.rows and input_name != "conversions":
        raise InputError(
            f"{prepared.label} has a header but no rows of data. Check the export or the query that made it."
        )

"""Count the empty cells of numeric columns, which the pipeline reads as 0."""

from collections.abc import Mapping

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.inputs.schema import ROLES


def build_empty_conditions(input_name: str, expressions: Mapping[str, str]) -> dict[str, str]:
    """Return, for each numeric role in `expressions` (role -> SQL), SQL that is true where its value is missing."""
    if input_name == "experiments":  # an empty cell is an absent figure, not 0
        return {}
    conditions = {
        role: f"{expression} is null"
        for role, expression in expressions.items()
        if ROLES[input_name][role].kind in ("amount", "count")
    }
    if input_name != "events":
        return conditions
    if "conversion" in expressions and "revenue" in conditions:  # only a conversion is expected to have revenue
        return {"revenue": f"{conditions['revenue']} and cast({expressions['conversion']} as boolean)"}
    return {}


def build_empty_diagnostics(label: str, headers: Mapping[str, str], counts: Mapping[str, int]) -> list[Diagnostic]:
    advice = "empty cells were read as 0. Fill them in if 0 is not their value."
    return [
        Diagnostic(
            f"empty_{'revenue' if role == 'total_conversion_value' else role}",
            "warning",
            f"{label}, column {headers[role]!r}: {advice}",
            count,
        )
        for role, count in counts.items()
        if count
    ]

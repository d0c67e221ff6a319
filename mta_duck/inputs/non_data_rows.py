"""Detect and drop the rows of a report that are not data: blank rows, notes, repeated headers and totals."""

import math
from collections.abc import Iterable, Mapping

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.inputs.schema import Kind
from mta_duck.inputs.staging import StagedInput
from mta_duck.inputs.table import FILE_COLUMN
from mta_duck.storage.quoting import quote_identifier, quote_literal, quote_literals

TOTAL_LABEL_PATTERN = (
    r"(?i)\s*(grand |overall )?(totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|totaal|totale|total g[eé]n[eé]ral)"
    r"\s*(:.*)?"
)
_ROW_TYPE = quote_identifier("row type")  # null for a data row
_ROW_LABEL = quote_identifier("row label")  # a non-data row's first label, for messages
_TOTAL_TOLERANCE = 0.005  # relative, since a report rounds its rows and its total separately
# The row types that are dropped unconditionally. A labelled or unlabelled total must first equal the sum.
_ADVICE_BY_ROW_TYPE = {
    "blank": "rows that are empty in every used column were skipped.",
    "note": "rows that hold only a comment or a note were skipped.",
    "header": "rows that repeat the header were skipped.",
    "totals": "totals rows were skipped, so that nothing is counted twice.",
}


def build_skipped_rows_diagnostic(row_type: str, label: str, count: int, example: str | None) -> Diagnostic:
    advice = f"{label}: {_ADVICE_BY_ROW_TYPE[row_type]}"
    return Diagnostic(f"{row_type}_rows", "info", advice, count, (example or "").strip()[:80] or None)


def is_total_label(text: str, dialect: str = "duckdb") -> str:
    if dialect == "spark":
        return f"(octet_length({text}) < 50 and {text} rlike {quote_literal(f'^(?:{TOTAL_LABEL_PATTERN})$', dialect)})"
    return f"(strlen({text}) < 50 and regexp_full_match({text}, {quote_literal(TOTAL_LABEL_PATTERN)}))"


def stage_row_type(
    texts: Mapping[str, str], kinds: Mapping[str, Kind], headers: Mapping[str, str], first_cell: str, has_time: str
) -> list[str]:
    """Classify each row by `first_cell` and the `texts` of the roles in `headers`. A row with a timestamp is data."""
    cells = {role: text for role, text in texts.items() if role in headers}

    def get_cells(*selected_kinds: Kind) -> list[str]:
        return [text for role, text in cells.items() if kinds[role] in selected_kinds]

    labels = list(dict.fromkeys([first_cell, *get_cells("id", "text")[:2], *get_cells("time", "date")]))
    is_total = f"({' or '.join(map(is_total_label, labels))})"
    non_empty_count = _count_non_empty(cells.values())
    has_no_numbers = f"{_count_non_empty(get_cells('count', 'amount', 'flag', 'integer'))} = 0"
    is_prose = rf"regexp_matches({first_cell}, '^\s*#|\pL.* .*\pL')"
    is_note = f"{has_no_numbers} and {non_empty_count} = 1 and {is_prose}" if len(cells) > 1 else "false"
    is_header = (f"trim({text}, ' ' || chr(65279)) = {quote_literal(headers[role])}" for role, text in cells.items())
    if "timestamp" in texts:
        is_data, is_certain_total = f"{has_time} or regexp_matches({texts['timestamp']}, '\\d\\W*\\d')", is_total
    elif "path" in texts:
        is_data = f"{quote_identifier(list(texts)[1])} is not null and not {is_total}"  # its count was parsed
        is_certain_total = "false"
    else:  # Google Ads ends a report with overlapping subtotals: "Total: Account", "Total: Search" and others
        is_data, is_certain_total = "false", rf"regexp_matches({first_cell}, '(?i)^\s*(grand total|total: )')"
    label_cells = get_cells("id", "text", "time", "date")
    conditions = {
        "blank": f"{non_empty_count} = 0",
        "header": " and ".join(is_header),
        "totals": is_certain_total,
        "labelled total": is_total if get_cells("count", "amount") else "false",
        "note": f"{is_note} or {first_cell} = '```'",
        "unlabelled total": f"{_count_non_empty(label_cells)} = 0" if label_cells and "path" not in texts else "false",
    }
    branches = " ".join(f"when {condition} then '{row_type}'" for row_type, condition in conditions.items())
    return [
        f"case when {is_data} then null {branches} end as {_ROW_TYPE}",
        f"case when {_ROW_TYPE} is not null then coalesce({', '.join(labels)}) end as {_ROW_LABEL}",
    ]


def drop_non_data_rows(staged: StagedInput) -> None:
    row_types = quote_literals(_ADVICE_BY_ROW_TYPE)
    for row_type, count, example in staged.fetch_rows(
        f"{_ROW_TYPE}, count(*), min({_ROW_LABEL})", f"{_ROW_TYPE} in ({row_types})", "group by all order by all"
    ):
        staged.diagnostics.append(build_skipped_rows_diagnostic(row_type, staged.label, count, example))
        staged.row_filter = f"{_ROW_TYPE} is null or {_ROW_TYPE} not in ({row_types})"


def drop_verified_totals(staged: StagedInput, measures: list[str]) -> None:
    """Drop a file's only labelled or unlabelled total if its `measures` equal the sums of the file's other rows."""
    if not measures or not staged.find_first_cell(_ROW_LABEL, f"{_ROW_TYPE} is not null"):
        return
    sum_lists = [
        f"[{', '.join(f'sum({staged.expressions[role]}) filter ({_ROW_TYPE} {predicate})' for role in measures)}]"
        for predicate in ("is not null", "is null")
    ]
    for file, candidate_count, row_type, row_label, totals, data_sums in staged.fetch_rows(
        f"{FILE_COLUMN}, count({_ROW_TYPE}), min({_ROW_TYPE}), min({_ROW_LABEL}), {', '.join(sum_lists)}",
        clauses="group by all order by all",
    ):
        pairs = [(total, data_sum or 0) for total, data_sum in zip(totals, data_sums, strict=True) if total is not None]
        is_candidate = f"{_ROW_TYPE} is not null and coalesce({FILE_COLUMN}, '') = {quote_literal(file or '')}"
        if candidate_count != 1 or not any(data_sum for _, data_sum in pairs):
            continue
        if all(math.isclose(total, data_sum, rel_tol=_TOTAL_TOLERANCE) for total, data_sum in pairs):
            staged.row_filter = f"({staged.row_filter}) and not ({is_candidate})"
            staged.diagnostics.append(build_skipped_rows_diagnostic("totals", staged.label, 1, row_label))
        elif row_type == "labelled total" and all(total >= data_sum for total, data_sum in pairs):
            cell = staged.find_first_cell(_ROW_LABEL, is_candidate)
            assert cell
            problem = (
                "looks like a totals row, but exceeds the sum of the others. Delete it, or rename it if it is data."
            )
            raise staged.build_cell_error(next(iter(staged.expressions)), cell, problem)
    if retained_count := staged.count_rows(f"{_ROW_TYPE} = 'labelled total'"):
        advice = f"{staged.label}: rows named Total that are not a sum were kept. Delete any that is not data."
        staged.diagnostics.append(Diagnostic("rows_named_total", "warning", advice, retained_count))


def _count_non_empty(cells: Iterable[str]) -> str:
    return "(" + " + ".join(["0", *(f"(coalesce(trim({cell}), '') <> '')::integer" for cell in cells)]) + ")"

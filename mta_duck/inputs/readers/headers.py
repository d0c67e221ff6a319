"""Find the header among the first rows of a text file or worksheet."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.readers.step_columns import has_journey_rows, is_step_header
from mta_duck.inputs.roles import count_known_headers
from mta_duck.inputs.schema import ROLES

MAX_HEADER_ROW = 200

type Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    cells: tuple[str, ...]  # empty for headerless journeys, whose rows vary in length
    rows_before_data: int
    is_recognised: bool
    titles: tuple[str, ...] = ()  # the non-blank rows above the header

    def build_diagnostics(self, label: str) -> list[Diagnostic]:
        advice = f"{label}: rows above the header were skipped. If that is wrong, set header_row."
        return [Diagnostic("title_rows", "info", advice, len(self.titles), self.titles[0][:80])] if self.titles else []


@dataclass(frozen=True, order=True)
class _HeaderScore:
    """Ordered by known headers, then width. Ties go to the earlier row, then the earlier candidate."""

    known_count: int
    width: int
    negated_row_index: int
    negated_candidate_index: int
    candidate_key: str

    @property
    def row_index(self) -> int:
        return -self.negated_row_index


def find_header(candidates: Mapping[str, Rows], context: ReadContext, label: str) -> tuple[str, Header]:
    """Return the key and header of the best of `candidates`, which are alternative parses of a file's first rows."""
    name, settings = context.input_name, context.settings
    scores = [
        _HeaderScore(count_known_headers(name, row, settings), len(_trim_row(row)), -row_index, -candidate_index, key)
        for candidate_index, (key, rows) in enumerate(candidates.items())
        for row_index, row in enumerate(rows[:MAX_HEADER_ROW])
    ]
    recognised = [score for score in scores if score.known_count >= (1 if name == "users" else 2)]
    if not recognised:
        key = max(candidates, key=lambda key: _get_modal_width(candidates[key]))
        return key, _infer_header(candidates[key], context, label)
    configured = [score for score in recognised if score.row_index + 1 == settings.header_row]
    best = max(configured or recognised)
    rows = candidates[best.candidate_key]
    if not configured:
        _validate_no_data_above(rows, best.row_index, label)
    return best.candidate_key, _build_header(rows, best.row_index, is_recognised=True)


def _infer_header(rows: Rows, context: ReadContext, label: str) -> Header:
    """Detect a headerless layout, or return the most likely header so that an error can list its columns."""
    indices = [index for index, row in enumerate(rows) if _trim_row(row) and not re.match(r"#(\W|$)|sep=", row[0])]
    if not indices:
        raise InputError(f"{label} is empty. It needs a header and at least one row.")
    if context.settings.header_row and context.settings.header_row <= len(rows):
        return _build_header(rows, context.settings.header_row - 1, is_recognised=False)
    if context.input_name == "paths" and (header := _detect_step_layout(rows, indices, label)):
        return header
    roles = tuple(ROLES[context.input_name])
    if context.input_name in ("clicks", "buys"):  # the RecSys Challenge 2015 files have no header
        for index in indices:
            if len(roles) - 1 <= len(_trim_row(rows[index])) <= len(roles) and re.match(r"\d{4}-", rows[index][1]):
                return Header(roles, index, True, _get_titles(rows[:index]))
    width = _get_modal_width(rows)
    header_index = next((index for index in indices if len(_trim_row(rows[index])) >= width), indices[0])
    return _build_header(rows, header_index, is_recognised=False)


def _detect_step_layout(rows: Rows, indices: list[int], label: str) -> Header | None:
    """Detect a file with one step per column. `indices` are those of its non-blank, non-comment rows.

    A leading single-cell row is a title if a header or the only blank row follows it, and a journey if its step recurs.
    """
    first_multi_cell_index = next((index for index in indices if len(_trim_row(rows[index])) > 1), indices[-1])
    if is_step_header(_trim_row(rows[first_multi_cell_index])):
        return _build_header(rows, first_multi_cell_index, is_recognised=True)
    after_blank = [index for previous, index in pairwise(indices) if index > previous + 1]
    start = after_blank[0] if len(after_blank) == 1 and after_blank[0] <= first_multi_cell_index else indices[0]
    journeys = [_trim_row(rows[index]) for index in indices if index >= start]
    if not has_journey_rows(journeys):
        return None
    first_step = journeys[0][0].strip()
    later_steps = {step.strip().lower() for journey in journeys[1:] for step in journey}
    if start < first_multi_cell_index and first_step.lower() not in later_steps:
        raise InputError(
            f"{label}, row {start + 1}, holds only {first_step[:80]!r}, which could be a title or a journey of "
            "one step. Delete it if it is a title, or add the step Null after it if it is a journey."
        )
    return Header((), start, True, _get_titles(rows[:start]))


def _build_header(rows: Rows, index: int, is_recognised: bool) -> Header:
    # Trailing unnamed columns are kept only if they have values.
    width = max(len(_trim_row(row[: len(rows[index])])) for row in rows[index:])
    return Header(tuple(rows[index][: max(width, 1)]) or ("",), index + 1, is_recognised, _get_titles(rows[:index]))


def _validate_no_data_above(rows: Rows, header_index: int, label: str) -> None:
    """Reject data rows above the header, which sorting a file produces, so that they are not skipped as titles."""
    data_signatures = {_classify_cells(row) for row in rows[header_index + 1 :] if len(_trim_row(row)) > 1}
    for row_number, row in enumerate(rows[:header_index], start=1):
        signature = _classify_cells(row)
        if signature in data_signatures and "number" in signature and not row[0].startswith("#"):
            raise InputError(
                f"{label}: row {row_number} looks like data, but the header is in row {header_index + 1}. "
                f"Move the header to the top, or skip the rows above it with --set header_row={header_index + 1}."
            )


def _classify_cells(row: Sequence[str]) -> tuple[str, ...]:
    return tuple("number" if re.fullmatch(r"\d[\d\WTZ]*", cell) else "text" if cell else "" for cell in row)


def _get_titles(rows: Rows) -> tuple[str, ...]:
    return tuple(" ".join(_trim_row(row)) for row in rows if _trim_row(row))


def _get_modal_width(rows: Rows) -> int:
    """Return the most frequent row width, preferring widths above 1."""
    width_counts = Counter(len(_trim_row(row)) for row in rows if _trim_row(row))
    return max(width_counts, key=lambda width: (width_counts[width] * (width > 1), width), default=0)


def _trim_row(row: Sequence[str]) -> Sequence[str]:
    """Remove trailing empty cells."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]

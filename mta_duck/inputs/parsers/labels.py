"""Parse ids and other text values."""

from mta_duck.inputs.schema import Kind
from mta_duck.inputs.staging import NULL_TOKENS, StagedInput, get_text_column
from mta_duck.storage.quoting import quote_identifier, quote_literal, quote_literals

_TEXT_NULL_TOKENS = ("NULL", "\\N", "#N/A", "#REF!", "#VALUE!", "#DIV/0!")  # the other NULL_TOKENS could be names
_NO_BREAK_SPACE = "chr(160)"


def stage_label(role: str, text: str, kind: Kind, is_text_file: bool) -> list[str]:
    null_tokens = dict.fromkeys(_TEXT_NULL_TOKENS + NULL_TOKENS if kind == "id" else _TEXT_NULL_TOKENS)
    is_null = f"{text} in ({quote_literals(null_tokens)})" if is_text_file else "false"
    unresolved_conditions = [is_null]
    if kind == "id":
        unresolved_conditions += [f"ends_with({text}, '.0')", f"contains({text}, '+')"]
    if is_text_file:
        unresolved_conditions.append(f"contains({text}, chr(10))")
    if is_text_file and kind == "text":
        unresolved_conditions.append(f"contains({text}, {_NO_BREAK_SPACE})")
    return [
        f"case when {is_null} then null else {text} end as {quote_identifier(role)}",
        f"case when {' or '.join(unresolved_conditions)} then {text} end as {get_text_column(role)}",
    ]


def resolve_labels(staged: StagedInput, role: str, kind: Kind) -> None:
    value, text = quote_identifier(role), get_text_column(role)
    if not staged.find_first_cell(text, f"{text} is not null"):
        return
    for delimiter in sorted({table.source.delimiter for table in staged.tables if table.source.delimiter}):
        spans_records = f"contains({text}, chr(10)) and contains({text}, {quote_literal(delimiter)})"
        staged.reject_rows(role, spans_records, "spans two lines. Close the unclosed quote, or remove the line break.")
    [(null_count, example)] = staged.fetch_rows(f"count({text}), min({text})", f"{value} is null")
    staged.add_diagnostic("null_words", role, null_count, "null tokens were read as empty cells.", example)
    if kind == "id":
        _resolve_ids(staged, role)
    elif row_count := staged.count_rows(f"contains({text}, {_NO_BREAK_SPACE})"):
        staged.expressions[role] = f"replace({value}, {_NO_BREAK_SPACE}, ' ')"
        staged.add_diagnostic("no_break_spaces", role, row_count, "no-break spaces were read as ordinary spaces.")


def _resolve_ids(staged: StagedInput, role: str) -> None:
    value, text = quote_identifier(role), get_text_column(role)
    staged.reject_rows(
        role,
        rf"regexp_full_match({text}, '-?\d([.,]\d+[eE]|E)\+\d+')",
        "is an id that was stored as a number and has lost digits. Export it again, with that column as text.",
    )
    # pandas writes a nullable integer column as floats. 17.0 is normalized to 17 only if every id is an integer.
    is_float = rf"coalesce(regexp_full_match({text}, '-?\d+\.0'), false)"
    if float_count := staged.count_rows(is_float):
        is_non_integer = rf"{value} is not null and not {is_float} and not regexp_full_match({value}, '-?\d*')"
        if not staged.find_first_cell(value, is_non_integer):
            staged.expressions[role] = rf"regexp_replace({value}, '\.0$', '')"
            staged.add_diagnostic("float_ids", role, float_count, "ids such as 17.0 were read as 17.")

"""Parse dates and times: ISO 8601, epochs, and other formats that have one interpretation across all rows."""

import re

import duckdb

from mta_duck.errors import InputError
from mta_duck.inputs.context import ReadContext
from mta_duck.inputs.parsers.time_patterns import DATE_ORDERS, TimePattern, infer_pattern
from mta_duck.inputs.schema import Kind
from mta_duck.inputs.staging import Cell, StagedInput, get_text_column
from mta_duck.storage.quoting import quote_identifier, quote_literal

_MICROSECONDS_PER_UNIT = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}
_EPOCH_RANGE = (6e14, 4.2e15)  # 1989 to 2103 in microseconds, so that a number is in range for at most one unit
_MAX_PATTERNS = 50


def is_valid_time(time: str) -> str:
    return f"{time} between '1901-01-01' and '2200-01-01'"


def stage_time(role: str, text: str, kind: Kind, context: ReadContext) -> tuple[list[str], str]:
    """Return the staged columns, and SQL that is true where the value was parsed."""
    unit = context.settings.timestamp_unit
    is_iso = f"{text} like '____-__-__%'"
    has_no_zone = rf"(strlen({text}) in (10, 19) or regexp_full_match({text}, '.{{11}}[\d:.]+'))"
    has_offset = f"({text} like '%Z' or {text} like '%:__%+__%' or {text} like '%:__%-__%') and {text} not like '%/%'"
    local = f"case when {is_iso} and {has_no_zone} then try_cast({text} as timestamp) end"
    instant = (
        f"case when not {is_iso} then {_parse_epoch(text, kind, unit)} "
        f"when strlen({text}) > 19 and {has_offset} then try_cast({text} as timestamptz) end"
    )
    if pattern := _get_configured_pattern(context):
        parsed = _parse_with_pattern(f"trim({text})", pattern)
        local = f"case when {parsed} is null then {local} {'' if pattern.has_zone else f'else {parsed}'} end"
        instant = f"case when {parsed} is null then {instant} {f'else {parsed}' if pattern.has_zone else ''} end"
    is_parsed = _is_parsed(role)
    # Google Analytics' date and hour, 2026033114, is also an epoch in 2034.
    may_be_date_hour = "false" if unit else f"(strlen({text}) = 10 and {text} like '20%' and not {is_iso})"
    return [
        f"{local} as {quote_identifier(role)}",
        f"{instant} as {_get_instant_column(role)}",
        f"case when not {is_parsed} or {may_be_date_hour} then trim(coalesce({text}, '')) end "
        f"as {get_text_column(role)}",
    ], is_parsed


def resolve_times(staged: StagedInput, role: str, kind: Kind) -> None:
    """Parse the remaining formats. If only some times have a zone, the others are in the `timezone` setting."""
    local, instant, text = quote_identifier(role), _get_instant_column(role), get_text_column(role)
    timezone = staged.context.settings.timezone
    if staged.find_first_cell(text, f"{text} is not null"):
        _reject_ambiguous_date_hours(staged, role)
        patterns = _infer_patterns(staged, role, f"{text} is not null and not {_is_parsed(role)}")
        local = _coalesce_with_patterns(local, text, [pattern for pattern in patterns if not pattern.has_zone])
        instant = _coalesce_with_patterns(instant, text, [pattern for pattern in patterns if pattern.has_zone])
    [(row_count, zoned_count)] = staged.fetch_rows(f"count(*), count({instant})")
    if 0 < zoned_count < row_count:
        advice = f"some times have an offset and some do not. Those without were read as {timezone}."
        staged.add_diagnostic("mixed_time_zones", role, row_count - zoned_count, advice)
        instant = f"coalesce({instant}, timezone({quote_literal(timezone)}, {local}))"
    if kind == "date":
        local_time = f"timezone({quote_literal(timezone)}, {instant})" if zoned_count else local
        staged.expressions[role] = f"{local_time}::date"
    else:
        staged.expressions[role] = instant if zoned_count else local
        staged.is_local_time = not zoned_count


def _get_instant_column(role: str) -> str:
    """Return the staged column for times with a zone. The column named `role` holds times without one."""
    return quote_identifier(f"{role} instant")


def _is_parsed(role: str) -> str:
    return f"coalesce({is_valid_time(quote_identifier(role))}, {is_valid_time(_get_instant_column(role))}, false)"


def _parse_epoch(text: str, kind: Kind, unit: str | None) -> str:
    number = f"try_cast({text} as double)"
    low, high = _EPOCH_RANGE
    branches = " ".join(
        f"when {number} between {low / scale} and {high / scale} then {scale}"
        for scale in _MICROSECONDS_PER_UNIT.values()
    )
    factor = _MICROSECONDS_PER_UNIT[unit] if unit and kind == "time" else f"case {branches} end"
    # A value such as 1.77E+12 was rounded by a spreadsheet, and is not parsed.
    microseconds = (
        f"case when not contains({text}, 'E+') and abs({number} * {factor}) < 1e17 then {number} * {factor} end"
    )
    return f"make_timestamptz(({microseconds})::bigint)"


def _get_configured_pattern(context: ReadContext) -> TimePattern | None:
    date_format = context.settings.date_format
    if not date_format or date_format in DATE_ORDERS:
        return None
    try:
        context.connection.execute(f"select try_strptime('', {quote_literal(date_format)})")
        is_valid = "%y" in date_format.lower()
    except duckdb.Error:
        is_valid = False
    if not is_valid:
        raise InputError(
            f"The setting date_format cannot be {date_format!r}. "
            'It must be day_first, month_first, year_first or a pattern such as "%d/%m/%Y %H:%M".'
        )
    return TimePattern(date_format, is_utc=date_format.endswith(("UTC", "GMT", "Z")) and not date_format.endswith("%Z"))


def _reject_ambiguous_date_hours(staged: StagedInput, role: str) -> None:
    is_ambiguous = (
        f"{_get_instant_column(role)} is not null and try_strptime({get_text_column(role)}, '%Y%m%d%H') is not null"
    )
    if staged.count_rows(is_ambiguous) == staged.count_rows():
        problem = (
            "could be a date and hour, or seconds since 1970. "
            "Specify which: --set date_format=%Y%m%d%H or --set timestamp_unit=s"
        )
        staged.reject_rows(role, "true", problem)


def _infer_patterns(staged: StagedInput, role: str, is_unparsed: str) -> list[TimePattern]:
    """Return patterns that parse every remaining row. Raise if another date order parses them to other values."""
    date_format = staged.context.settings.date_format
    patterns_by_order, failed_cells = {}, []
    for order in [date_format] if date_format in DATE_ORDERS else DATE_ORDERS:
        patterns, failed_cell = _infer_patterns_for_order(staged, role, is_unparsed, order)
        if failed_cell:
            failed_cells.append(failed_cell)
        elif not any(pattern.depends_on_order for pattern in patterns):
            return patterns
        else:
            patterns_by_order[order] = patterns
    if not patterns_by_order:
        cell = max(failed_cells, key=lambda cell: (cell.table.file, cell.row_index))
        raise staged.build_cell_error(role, cell, _describe_parse_failure(cell.text, date_format))
    first, *alternatives = (
        _parse_with_patterns(get_text_column(role), patterns, as_epoch=True) for patterns in patterns_by_order.values()
    )
    options = " or ".join(f"--set date_format={order}" for order in patterns_by_order)
    problem = f"can be read as more than one date, and no row determines the order. Specify it: {options}"
    for alternative in alternatives:
        staged.reject_rows(role, f"{is_unparsed} and {first} <> {alternative}", problem)
    return next(iter(patterns_by_order.values()))


def _infer_patterns_for_order(
    staged: StagedInput, role: str, is_unparsed: str, order: str
) -> tuple[list[TimePattern], Cell | None]:
    """Add the pattern of the first unparsed row until none is left. Also return the cell that has no pattern."""
    text = get_text_column(role)
    patterns: list[TimePattern] = []
    while cell := staged.find_first_cell(
        text, f"{is_unparsed} and {_parse_with_patterns(text, patterns, as_epoch=True)} is null"
    ):
        pattern = infer_pattern(cell.text, order, allow_month=role == "date")
        if not pattern or pattern in patterns or len(patterns) == _MAX_PATTERNS:
            return patterns, cell
        patterns.append(pattern)
    return patterns, None


def _describe_parse_failure(text: str, date_format: str | None) -> str:
    if not text:
        return "is not a date or time. Fill it in, or delete the row."
    if "E+" in text:
        return "is a time that a spreadsheet has rounded. Export the file again, with that column as text."
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):
        return "looks like a spreadsheet's serial date. Format the column as dates, or set timestamp_unit if it is not."
    if text.lstrip("-").replace(".", "", 1).isdigit():
        return "is a number, not a date. If it is a Unix epoch, give its unit: --set timestamp_unit=s, ms, us or ns."
    expected = f"date_format {date_format}" if date_format else "the other rows"
    advice = "Correct it, or give its pattern, as in --set 'date_format=%d/%m/%Y %H:%M'."
    return f"is not a date or time that matches {expected}. {advice}"


def _parse_with_pattern(text: str, pattern: TimePattern) -> str:
    time = f"try_strptime({text}, {quote_literal(pattern.text)})"
    time = f"make_timestamptz(epoch_us({time}))" if pattern.is_utc else time
    return f"{time}::{'timestamptz' if pattern.has_zone else 'timestamp'}"


def _parse_with_patterns(text: str, patterns: list[TimePattern], as_epoch: bool = False) -> str:
    """Return SQL for the first valid time that one of `patterns` yields."""
    times = [_parse_with_pattern(text, pattern) for pattern in patterns]
    values = [f"case when {is_valid_time(time)} then {f'epoch_us({time})' if as_epoch else time} end" for time in times]
    return f"coalesce({', '.join([*values, 'null'])})"


def _coalesce_with_patterns(column: str, text: str, patterns: list[TimePattern]) -> str:
    return f"coalesce({column}, {_parse_with_patterns(text, patterns)})" if patterns else column

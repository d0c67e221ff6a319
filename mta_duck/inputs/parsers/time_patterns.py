"""Infer the strptime pattern of a date or time, given the order of day, month and year."""

import re
from dataclasses import dataclass

DATE_ORDERS = {"day_first": "dmy", "month_first": "mdy", "year_first": "ymd"}

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DIRECTIVES_BY_WORD = {
    **{name: directive for names, directive in ((_MONTHS, "%B"), (_WEEKDAYS, "%A")) for name in names.split()},
    **{name[:3]: directive for names, directive in ((_MONTHS, "%b"), (_WEEKDAYS, "%a")) for name in names.split()},
    **{word: word for word in ("at", "st", "nd", "rd", "th")},
}
_PATTERNS_BY_DIGIT_COUNT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_DATE_TIME = re.compile(
    r"(?P<date>.*?[\sT])\d{1,2}:\d\d(?P<seconds>:\d\d(?P<fraction>[.,]\d+)?)?(?P<meridiem>\s*[AaPp][Mm])?"
    r"(?P<space>\s*)(?P<utc>Z|UTC|GMT)?(?:(?P<offset>[+-]\d\d(?::?\d\d)?)|(?P<zone>[A-Z]\w+/[\w/+-]+))?"
)


@dataclass(frozen=True)
class TimePattern:
    text: str
    is_utc: bool = False  # the pattern ends in a literal Z, UTC or GMT
    depends_on_order: bool = False

    @property
    def has_zone(self) -> bool:
        return self.is_utc or "%z" in self.text.lower()


def infer_pattern(value: str, order: str, allow_month: bool) -> TimePattern | None:
    """Return the only pattern that could match `value`. With `allow_month`, the day may be absent."""
    if value.isdigit():
        text = _PATTERNS_BY_DIGIT_COUNT.get(len(value)) or ("%Y%m" if allow_month and len(value) == 6 else None)
        return TimePattern(text) if text else None
    if compact := re.fullmatch(r"\d{8}([T ])\d{6}(Z?)", value):
        return TimePattern(f"%Y%m%d{compact[1]}%H%M%S{compact[2]}", is_utc=bool(compact[2]))
    time_match = _DATE_TIME.fullmatch(value)
    date = _infer_date_pattern(time_match["date"] if time_match else value, order, allow_month)
    if not date or not time_match:
        return date
    text = date.text + ("%I:%M" if time_match["meridiem"] else "%H:%M") + (":%S" if time_match["seconds"] else "")
    if time_match["fraction"]:
        text += time_match["fraction"][0] + ("%n" if len(time_match["fraction"]) > 7 else "%f")
    text += (
        (time_match["meridiem"][:-2] + "%p" if time_match["meridiem"] else "")
        + time_match["space"]
        + (time_match["utc"] or "")
    )
    text += "%z" if time_match["offset"] else "%Z" if time_match["zone"] else ""
    return TimePattern(text, bool(time_match["utc"]) and not time_match["offset"], date.depends_on_order)


def _infer_date_pattern(date: str, order: str, allow_month: bool) -> TimePattern | None:
    numbers, words = re.findall(r"\d+", date), re.findall(r"[a-z]+", date.removesuffix("T").lower())
    if "%" in date or not numbers or any(word not in _DIRECTIVES_BY_WORD for word in words):
        return None
    fields, depends_on_order = _assign_fields(
        date, numbers, any(_DIRECTIVES_BY_WORD[word] in ("%b", "%B") for word in words), order
    )
    if len(fields) != len(numbers) or ("d" not in fields and not allow_month):
        return None
    directives = iter(
        "%Y" if field == "y" and len(number) == 4 else f"%{field}"
        for field, number in zip(fields, numbers, strict=True)
    )
    text = re.sub(
        r"\d+|(?!T$)[A-Za-z]+", lambda token: _DIRECTIVES_BY_WORD.get(token[0].lower()) or next(directives, ""), date
    )
    return TimePattern(text, depends_on_order=depends_on_order)


def _assign_fields(date: str, numbers: list[str], has_month_name: bool, order: str) -> tuple[str, bool]:
    """Return d, m or y for each of `numbers`, and whether the assignment depends on `order`."""
    starts_with_year, ends_with_year = len(numbers[0]) == 4, len(numbers[-1]) == 4
    if len(numbers) + has_month_name == 2:
        fields = "ym" if starts_with_year else "my" if ends_with_year else ""
        return fields.replace("m", "") if has_month_name else fields, False
    if has_month_name:
        return "yd" if starts_with_year else "dy", False
    if starts_with_year:
        return "ymd", False
    if re.match(r"\d+\. ?\d+\.", date) and ends_with_year and order == "day_first":
        return "dmy", False  # locales that separate with dots put the day first
    return "" if order == "year_first" and ends_with_year else DATE_ORDERS[order], True

"""Format numbers, dates and names for display."""

import math
from collections.abc import Collection, Sequence
from datetime import date

from mta_duck.config.methods import METHODS

MISSING_VALUE = "\N{EN DASH}"
CONSENSUS = "consensus"


def get_method_title(method: str) -> str:
    return METHODS[method].title


def describe_intervals(methods: Collection[str], subject: str = "Lines") -> str:
    """Return a caption that says what the intervals of `methods`, drawn as `subject`, hold."""
    if CONSENSUS not in methods:
        return f"{subject} are 95% intervals of sampling noise, not of a method's bias."
    contents = "the disagreement between models as well as sampling noise"
    if len(methods) == 1:
        return f"{subject} are ranges that hold {contents}."
    return (
        f"The range of Consensus holds {contents}. Other {subject.lower()} are 95% intervals of sampling noise alone."
    )


def humanize_identifier(identifier: str) -> str:
    """Convert `last_touch` to `Last touch`."""
    words = identifier.replace("_", " ")
    return words[:1].upper() + words[1:]


def format_number(value: float, decimals: int = 0, sign: str = "") -> str:
    """Format `value` in fixed-point notation. `sign` is the sign option of a format specification."""
    if not math.isfinite(value):
        return MISSING_VALUE
    return f"{value:{sign}z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def format_amount(value: float) -> str:
    """Format a count or a sum of money as an integer, or with one decimal if its magnitude is below 10."""
    return format_number(value, 0 if abs(value) >= 10 else 1).removesuffix(".0")


def format_ratio(value: float) -> str:
    return format_number(value, 0 if abs(value) >= 1000 else 2)


def format_percent(share: float, decimals: int = 1) -> str:
    if 1e-12 < share < 0.005 / 10**decimals:  # a smaller share is the rounding error of 0
        return f"<{10**-decimals:.{decimals}f}%"
    return format_number(100 * share, decimals) + ("%" if math.isfinite(share) else "")


def format_percentage_points(difference: float) -> str:
    return format_number(100 * difference, 1, "+")


def format_interval(low: str, high: str) -> str:
    """Join two formatted bounds. Return "" if `low` is missing or the interval is narrower than their precision."""
    if low in (MISSING_VALUE, high) or high.startswith("<"):
        return ""
    if high == MISSING_VALUE:
        return f"{low} and up"
    separator = " to " if low[0] in "<+\N{MINUS SIGN}" else "\N{EN DASH}"
    return low.removesuffix("%") + separator + high


def format_count(count: float, noun: str, plural: str = "") -> str:
    amount = format_amount(count)
    return f"{amount} {noun if amount == '1' else plural or noun + 's'}"


def format_date(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def format_list(names: Sequence[str], max_items: int = 3) -> str:
    """Return `a, b and c`, with a count in place of the names beyond `max_items`."""
    items = [truncate_text(name) for name in names[:max_items]]
    if len(names) > max_items:
        items.append(format_count(len(names) - max_items, "other"))
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def truncate_text(text: str, max_length: int = 40) -> str:
    """Replace the middle of `text` with an ellipsis, because long names often differ only in their suffix."""
    if len(text) <= max_length:
        return text
    suffix_length = max_length // 3
    return f"{text[: max_length - suffix_length - 1]}\N{HORIZONTAL ELLIPSIS}{text[-suffix_length:]}"

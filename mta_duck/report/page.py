"""The document model of a report. The templates escape all text, except that in `Figure.plot`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

MAX_TABLE_ROWS = 250

type ColoredLabel = tuple[str, str]  # a text and a CSS color


class Cell(NamedTuple):
    text: str
    note: str = ""  # secondary text, such as an interval
    shade: float = 0  # background intensity, from 0 to 1


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    text_columns: Sequence[int] = (0,)  # indices of the left-aligned columns; the others are numeric
    omitted_row_count: int = 0  # rows beyond MAX_TABLE_ROWS


@dataclass(frozen=True)
class Figure:
    title: str
    plot: Mapping[str, Any]  # the `data` and `layout` for plotly.js
    legend: Sequence[ColoredLabel] = ()  # entry i toggles trace i
    caption: str = ""


@dataclass(frozen=True)
class Card:
    title: str
    variant: Literal["over", "under", "warning", "neutral"]  # a CSS class
    text: str = ""
    entries: Sequence[tuple[str, str, str]] = ()  # name, value, note


@dataclass(frozen=True)
class CardGroup:
    cards: Sequence[Card]


@dataclass(frozen=True)
class PathTable:
    title: str
    headings: Sequence[str]
    rows: Sequence[tuple[Sequence[ColoredLabel], Sequence[str]]]  # a path's steps, and its value under each heading


@dataclass(frozen=True)
class DefinitionList:
    entries: Sequence[tuple[str, str]]  # term, definition


@dataclass(frozen=True)
class Tabs:
    panels: Mapping[str, Block]  # by tab label


@dataclass(frozen=True)
class Collapsible:
    title: str
    block: Block


type Block = str | Table | Figure | CardGroup | PathTable | DefinitionList | Tabs | Collapsible


@dataclass(frozen=True)
class PageSection:
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    report_type: str  # shown above the headline
    headline: str
    summary: Sequence[Block]
    sections: Sequence[PageSection]
    period: str = ""
    totals: Sequence[tuple[str, str]] = ()  # name, value

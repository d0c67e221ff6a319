"""What a study returns: tables for the database, and the sections of its report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Chart:
    """A chart of a section's table, by column name."""

    kind: Literal["bars", "dots", "lines", "boxes"]
    x: str  # the category, or the horizontal axis of lines
    y: str
    series: str | None = None
    low: str | None = None  # the ends of an interval around y
    high: str | None = None
    data: pd.DataFrame | None = None  # what to draw, if not the section's table
    x_title: str | None = None  # in place of the column's name
    y_title: str | None = None
    reference: float | None = None  # a value of y to mark with a dashed line


@dataclass(frozen=True)
class Section:
    heading: str
    text: str
    table: pd.DataFrame | None = None
    chart: Chart | None = None
    percent_columns: Sequence[str] = ()  # fractions to show as percentages


@dataclass(frozen=True)
class Findings:
    title: str
    answer: str  # the result in plain words
    sections: Sequence[Section]  # the terminal shows the first one's table
    tables: Mapping[str, pd.DataFrame]  # stored under these names, which start with mta_study_

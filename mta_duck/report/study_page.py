"""The page of a study, built from its Findings."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mta_duck.config.methods import METHODS
from mta_duck.domain.findings import Chart, Findings, Section
from mta_duck.report.charts import Axis, Series, build_category_chart, build_xy_chart
from mta_duck.report.formatting import (
    MISSING_VALUE,
    format_number,
    format_percent,
    get_method_title,
    humanize_identifier,
)
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Cell, Collapsible, Figure, Page, PageSection, Table

_ACRONYM_PATTERN = re.compile(r"\b(auc|f1|roas|cpa|mice|rmse|ols)\b", re.IGNORECASE)
_NUMERIC_DTYPE_KINDS = "iuf"


def build_study_page(findings: Findings) -> Page:
    sections = [
        PageSection(section.heading, blocks)
        for index, section in enumerate(findings.sections)
        if (blocks := list(_build_blocks(section, is_first=index == 0)))
    ]
    return Page("Study", findings.title, _split_paragraphs(findings.answer), sections)


def _build_blocks(section: Section, is_first: bool) -> Iterator[Block]:
    yield from _split_paragraphs(section.text)
    chart, frame = section.chart, section.table
    figure = None
    if chart and (chart_data := frame if chart.data is None else chart.data) is not None and not chart_data.empty:
        yield (figure := _build_figure(chart, chart_data, section))
    if frame is not None and not frame.empty:
        table = _build_table(frame, section.percent_columns)
        yield Collapsible("The figures", table) if figure and not is_first else table


def _split_paragraphs(text: str) -> list[Block]:
    return [paragraph for paragraph in text.split("\n\n") if paragraph.strip()]


def _format_heading(column: object) -> str:
    name = str(column)
    if name in METHODS:
        return get_method_title(name)
    if not re.fullmatch(r"[a-z][a-z0-9_ ]*", name):
        return name
    return _ACRONYM_PATTERN.sub(lambda match: match[0].upper(), humanize_identifier(name))


def _build_figure(chart: Chart, data: pd.DataFrame, section: Section) -> Figure:
    percent_columns = section.percent_columns
    columns = {"x": chart.x, "y": chart.y, "low": chart.low, "high": chart.high}
    points = pd.DataFrame({role: data[column].to_numpy() for role, column in columns.items() if column})
    if chart.kind == "lines" and pd.api.types.infer_dtype(points["x"]) == "date":
        points["x"] = pd.to_datetime(points["x"])
    elif chart.kind != "lines" or points["x"].dtype.kind not in _NUMERIC_DTYPE_KINDS + "M":
        points["x"] = _format_column(data[chart.x], chart.x in percent_columns)
    series_names = (
        _format_column(data[chart.series], chart.series in percent_columns) if chart.series else [""] * len(data)
    )
    # A series named after a column of the section's table is labeled with that column's heading.
    headings = {} if section.table is None else {column: _format_heading(column) for column in section.table}
    all_series = [
        Series(headings.get(name, name), series_points)
        for name, series_points in points.groupby(np.array(series_names), sort=False)
    ]

    x_axis = Axis(chart.x_title or _format_heading(chart.x), chart.x in percent_columns)
    y_axis = Axis(chart.y_title or _format_heading(chart.y), chart.y in percent_columns, chart.reference)
    if chart.kind == "lines":
        return build_xy_chart("lines", "", all_series, x_axis, y_axis)
    return build_category_chart(chart.kind, "", list(points["x"].unique()), all_series, y_axis)


def _build_table(frame: pd.DataFrame, percent_columns: Sequence[str]) -> Table:
    visible_rows = frame.head(MAX_TABLE_ROWS)
    columns = [_format_column(values, name in percent_columns) for name, values in visible_rows.items()]
    return Table(
        [_format_heading(name) for name in frame],
        [[Cell(text) for text in row] for row in zip(*columns, strict=True)],
        text_columns=[index for index, dtype in enumerate(frame.dtypes) if dtype.kind not in _NUMERIC_DTYPE_KINDS],
        omitted_row_count=len(frame) - len(visible_rows),
    )


def _format_column(values: pd.Series, is_percent: bool) -> list[str]:
    if values.dtype.kind in _NUMERIC_DTYPE_KINDS:
        numbers = values.to_numpy(float, na_value=np.nan)
        decimals = _choose_decimals(numbers * (100 if is_percent else 1))
        if is_percent and (np.abs(numbers) >= 0.001).any():
            decimals = min(decimals, 2)
        return [(format_percent if is_percent else format_number)(number, decimals) for number in numbers]
    if values.dtype.kind == "b":
        values = values.map({True: "yes", False: "no"})
    if values.name == "check":
        values = values.map(humanize_identifier)
    titles = {name: method.title for name, method in METHODS.items()} if values.name == "method" else {}
    return [MISSING_VALUE if pd.isna(text) else titles.get(text, text) for text in values.astype("string")]


def _choose_decimals(numbers: np.ndarray) -> int:
    """Return the decimals that give the upper quartile 3 significant digits, or fewer if they are exact for all."""
    magnitudes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    if not len(magnitudes):
        return 0
    max_decimals = min(max(2 - math.floor(math.log10(np.quantile(magnitudes, 0.75))), 0), 6)
    for decimals in range(max_decimals):
        if np.allclose(magnitudes.round(decimals), magnitudes, rtol=1e-9, atol=0):
            return decimals
    return max_decimals

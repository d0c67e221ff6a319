"""Build figures for plotly.js as plain dicts: importing plotly's Python classes takes longer than the whole report."""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, Literal

import pandas as pd

from mta_duck.report.formatting import MISSING_VALUE, format_percent, truncate_text
from mta_duck.report.page import ColoredLabel, Figure

BLUE, ORANGE = "#2563c9", "#dd6b20"
LIGHT_GRAY, GRAY, DARK_GRAY = "#ccd2db", "#a3acb9", "#5d6878"
PALETTE = (BLUE, ORANGE, "#159a80", "#8b5cc7", "#d9a514", "#d1477a", "#4fb0dd", "#7c9a2d", "#8a5a3c", "#334a73")
_TEXT_COLOR = "#1b2433"
_MAX_CATEGORIES = 25
_HIGHLIGHTED_LINK_COUNT = 12
_MAX_LABEL_WIDTH = 20  # characters per line, so that the plot area fits a mobile viewport


@dataclass(frozen=True)
class Axis:
    title: str = ""
    is_percent: bool = False
    reference: float | None = None  # the value of a dashed reference line


@dataclass(frozen=True)
class Series:
    name: str
    points: pd.DataFrame  # the columns x and y, and optionally low and high
    color: str = ""  # default: from PALETTE


def build_category_chart(
    chart_type: Literal["bars", "dots", "boxes"],
    title: str,
    categories: Sequence[str],
    all_series: Sequence[Series],
    axis: Axis,
    caption: str = "",
) -> Figure:
    """Return a horizontal chart with a row for each of `categories`, which are the x values of the points.

    The category axis holds row indices, because plotly would parse a name such as "01" as a number.
    """
    row_indices = {name: index for index, name in enumerate(categories[:_MAX_CATEGORIES])}
    row_count = len(row_indices)
    if len(categories) > row_count:
        caption = f"{caption} The chart shows {row_count} of {len(categories):,}; the table has more.".strip()
    all_series = [
        replace(series, points=series.points[series.points["x"].isin(row_indices)])
        for series in _assign_colors(all_series)
    ]
    # Series are offset within a row only if they share rows.
    slot_count = len(all_series) if sum(series.points["x"].nunique() for series in all_series) > row_count else 1
    slot_width = min(0.74 / slot_count, 0.24 if chart_type == "dots" else 0.62)
    traces = []
    for index, series in enumerate(all_series):
        offset = (index % slot_count - (slot_count - 1) / 2) * slot_width
        trace = _create_trace(series, index) | {
            "x": _serialize_values(series.points["y"]),
            "y": [round(row_indices[name] + offset, 4) for name in series.points["x"]],
            "orientation": "h",
        }
        if chart_type == "boxes":
            trace |= {"type": "box", "width": 0.85 * slot_width, "line": {"width": 1.5}, "hoverinfo": "x"}
        else:
            trace |= _build_tooltips(series, axis, series.points["x"])
            trace["error_x"] = _build_error_bars(series, _TEXT_COLOR if chart_type == "bars" else series.color)
            trace |= {"type": "bar", "width": 0.92 * slot_width} if chart_type == "bars" else {"mode": "markers"}
        traces.append(trace)

    labels = [_wrap_label(name) for name in row_indices]
    min_row_height = 42 if any("<br>" in label for label in labels) else 32
    row_height = max(min_row_height, 12 + slot_count * {"dots": 9, "bars": 13, "boxes": 18}[chart_type])
    row_backgrounds = [_build_row_background(index) for index in range(0, row_count, 2)] if slot_count > 1 else []
    layout = {
        "height": (64 if axis.title else 40) + row_height * row_count,
        "barmode": "overlay",
        "xaxis": _build_axis_layout(axis) | {"rangemode": "tozero" if chart_type == "bars" else "normal"},
        "yaxis": {
            "tickvals": list(row_indices.values()),
            "ticktext": labels,
            "range": [row_count - 0.5, -0.5],
            "showgrid": chart_type == "dots" and slot_count == 1,
            "zeroline": False,
            "tickfont": {"color": _TEXT_COLOR},
        },
        "shapes": row_backgrounds + _build_reference_lines(axis, "x", "y"),
    }
    return Figure(title, {"data": traces, "layout": layout}, _build_legend(all_series), caption)


def build_xy_chart(
    chart_type: Literal["lines", "stacked_bars"],
    title: str,
    all_series: Sequence[Series],
    x_axis: Axis,
    y_axis: Axis,
    caption: str = "",
) -> Figure:
    """Return a chart whose x axis is a date, linear or category axis, according to the dtype of the x values."""
    all_series = _assign_colors(all_series)
    x_dtype = pd.concat([series.points["x"] for series in all_series]).dtype
    is_date, is_numeric = pd.api.types.is_datetime64_any_dtype(x_dtype), pd.api.types.is_numeric_dtype(x_dtype)
    traces = []
    for index, series in enumerate(all_series):
        x_values = series.points["x"]
        if is_date:
            x_labels = x_values.dt.strftime("%Y-%m-%d")
        else:
            x_labels = [_format_axis_value(value, x_axis) for value in x_values] if is_numeric else x_values
        trace = _create_trace(series, index) | _build_tooltips(series, y_axis, x_labels)
        trace["x"] = _serialize_values(x_values) if is_numeric else [_escape_label(label) for label in x_labels]
        trace["y"] = _serialize_values(series.points["y"])
        if chart_type == "stacked_bars":
            trace["type"] = "bar"
        else:
            trace["mode"] = "lines+markers" if len(x_values) <= 30 else "lines"
            trace["error_y"] = _build_error_bars(series, series.color) | {"width": 4}
            trace["marker"]["size"] = 6
        traces.append(trace)
    layout = {
        "height": 360,
        "barmode": "stack",
        "bargap": 0.12,
        "xaxis": _build_axis_layout(x_axis)
        | {"type": "date" if is_date else "linear" if is_numeric else "category", "showgrid": False, "zeroline": False}
        | ({"tickformat": ""} if is_date else {}),
        "yaxis": _build_axis_layout(y_axis) | {"rangemode": "tozero"},
        "shapes": _build_reference_lines(y_axis, "y", "x"),
    }
    return Figure(title, {"data": traces, "layout": layout}, _build_legend(all_series), caption)


def build_sankey_chart(title: str, links: pd.DataFrame, nodes: Sequence[ColoredLabel], caption: str) -> Figure:
    """`links` has the columns source and target, which are indices of `nodes`, and value."""
    source_totals, target_totals = side_totals = [links.groupby(side)["value"].sum() for side in ("source", "target")]
    grand_total = links["value"].sum()
    is_highlighted = links["value"].rank(ascending=False) <= _HIGHLIGHTED_LINK_COUNT
    # Plotly's automatic layout would order the two sides differently. A node's y is its center.
    side_heights = [0.72 * totals / totals.sum() + 0.28 / len(totals) for totals in side_totals]
    trace = {
        "type": "sankey",
        "arrangement": "fixed",
        "valueformat": ",.0f",
        "textfont": {"color": _TEXT_COLOR, "size": 12.5},
        "node": {
            "label": [
                _escape_label(
                    f"{truncate_text(nodes[index][0], _MAX_LABEL_WIDTH)} {format_percent(total / grand_total, 0)}"
                )
                for totals in side_totals
                for index, total in totals.items()
            ],
            "color": [nodes[index][1] for totals in side_totals for index in totals.index],
            "x": [0.001] * len(source_totals) + [0.999] * len(target_totals),
            "y": _serialize_values(pd.concat([heights.cumsum() - heights / 2 for heights in side_heights])),
            "pad": 16,
            "thickness": 14,
            "line": {"width": 0},
            "hovertemplate": "%{label}: %{value}<extra></extra>",
        },
        "link": {
            "source": source_totals.index.get_indexer(links["source"]).tolist(),
            "target": (len(source_totals) + target_totals.index.get_indexer(links["target"])).tolist(),
            "value": _serialize_values(links["value"]),
            "color": [
                nodes[index][1] + alpha
                for index, alpha in zip(links["source"], is_highlighted.map({True: "66", False: "1c"}), strict=True)
            ],
            "hovertemplate": "%{source.label} \N{RIGHTWARDS ARROW} %{target.label}: %{value}<extra></extra>",
        },
    }
    layout = {"height": 140 + 34 * max(map(len, side_totals)), "margin": {"l": 8, "r": 8, "t": 12, "b": 12}}
    return Figure(title, {"data": [trace], "layout": layout}, caption=caption)


def _escape_label(label: object) -> str:
    """Escape the HTML tags, %{...} and $...$ that plotly interprets in a label, as entities that it decodes."""
    return html.escape(str(label), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def _assign_colors(all_series: Sequence[Series]) -> list[Series]:
    return [replace(series, color=series.color or color) for series, color in zip(all_series, cycle(PALETTE))]


def _build_legend(all_series: Sequence[Series]) -> list[ColoredLabel]:
    return [(truncate_text(series.name), series.color) for series in all_series if series.name]


def _create_trace(series: Series, index: int) -> dict[str, Any]:
    return {"legendgroup": str(index), "marker": {"color": series.color}}


def _serialize_values(values: pd.Series) -> list[float | None]:
    """Round to 6 significant digits, so that the file does not depend on the order of floating-point sums."""
    return [float(f"{value:.6g}") if math.isfinite(value) else None for value in _convert_to_floats(values)]


def _convert_to_floats(values: pd.Series) -> list[float]:
    return values.to_numpy(float, na_value=math.nan).tolist()


def _format_axis_value(value: float, axis: Axis) -> str:
    if not math.isfinite(value):
        return MISSING_VALUE
    return f"{100 * value:.3g}%" if axis.is_percent else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _build_tooltips(series: Series, axis: Axis, labels: Iterable[object]) -> dict[str, Any]:
    points = series.points.reindex(columns=["y", "low", "high"])
    prefix = f"{truncate_text(series.name)}: " if series.name else ""
    tooltips = []
    for label, y, low, high in zip(labels, *(_convert_to_floats(points[column]) for column in points), strict=True):
        text = prefix + _format_axis_value(y, axis)
        if math.isfinite(high - low):
            text += f" ({_format_axis_value(low, axis)} to {_format_axis_value(high, axis)})"
        tooltips.append(f"<b>{_escape_label(truncate_text(str(label)))}</b><br>{_escape_label(text)}")
    return {"hovertext": tooltips, "hoverinfo": "text"}


def _build_error_bars(series: Series, color: str) -> dict[str, Any]:
    points = series.points
    if "low" not in points or "high" not in points:
        return {"visible": False}
    return {
        "array": _serialize_values(points["high"] - points["y"]),
        "arrayminus": _serialize_values(points["y"] - points["low"]),
        "color": color,
        "thickness": 1.4,
        "width": 0,
    }


def _wrap_label(label: str) -> str:
    """Escape `label`, and wrap it to at most two lines, breaking at spaces and after underscores."""
    if len(label) <= _MAX_LABEL_WIDTH:
        return _escape_label(label)
    lines = [line.replace("_ ", "_") for line in textwrap.wrap(label.replace("_", "_ "), _MAX_LABEL_WIDTH)]
    if len(lines) > 2:
        truncated = truncate_text(label, 2 * _MAX_LABEL_WIDTH)
        lines = [truncated[:_MAX_LABEL_WIDTH], truncated[_MAX_LABEL_WIDTH:]]
    return "<br>".join(map(_escape_label, lines))


def _build_axis_layout(axis: Axis) -> dict[str, Any]:
    return {
        "title": {"text": _escape_label(axis.title)} if axis.title else {},
        "tickformat": ".4~%" if axis.is_percent else ",~f",
    }


def _build_row_background(row_index: int) -> dict[str, Any]:
    bounds = {"xref": "paper", "x0": 0, "x1": 1, "y0": row_index - 0.5, "y1": row_index + 0.5}
    return bounds | {"type": "rect", "fillcolor": "rgba(27,36,51,0.035)", "line": {"width": 0}, "layer": "below"}


def _build_reference_lines(axis: Axis, axis_id: str, cross_axis_id: str) -> list[dict[str, Any]]:
    if axis.reference is None:
        return []
    line = {"color": _TEXT_COLOR, "width": 1, "dash": "4px,4px"}
    position = {f"{axis_id}0": axis.reference, f"{axis_id}1": axis.reference}
    extent = {f"{cross_axis_id}0": 0, f"{cross_axis_id}1": 1, f"{cross_axis_id}ref": "paper"}
    return [{"type": "line", "line": line} | position | extent]

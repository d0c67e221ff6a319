"""A heat map table of one measure, with a row for each channel and a column for each method."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from mta_duck.config.methods import get_methods
from mta_duck.report.formatting import CONSENSUS, describe_intervals, format_interval, get_method_title
from mta_duck.report.page import MAX_TABLE_ROWS, Cell, Table
from mta_duck.report.queries import LAST_TOUCH, SHAPLEY


def sort_methods(rows: pd.DataFrame, lead_method: str) -> list[str]:
    """Return the methods in `rows`: `lead_method`, last touch and its rivals, non-defaults, then registry order."""
    methods = get_methods(list(rows["method"].unique()))
    names = [method.name for method in sorted(methods, key=lambda method: method.is_default)]
    return [
        name for name in dict.fromkeys([lead_method, CONSENSUS, "hawkes", SHAPLEY, LAST_TOUCH, *names]) if name in names
    ]


def build_method_table(
    rows: pd.DataFrame,
    channels: Sequence[str],
    methods: Sequence[str],
    measure: str,
    format_value: Callable[[float], str],
) -> Table:
    visible_channels = channels[:MAX_TABLE_ROWS]
    cell_index = pd.MultiIndex.from_product([visible_channels, methods])
    columns = [measure, f"{measure}_low", f"{measure}_high"]
    indexed_rows = rows.set_index(["channel", "method"]).reindex(columns=columns)
    values = indexed_rows.reindex(cell_index).to_numpy(float, copy=True)
    values[~cell_index.isin(indexed_rows.index), 0] = 0  # a pseudo-channel without credit has no row
    values = values.reshape(len(visible_channels), len(methods), len(columns))
    max_value = np.nanmax(values[..., 0], initial=0) or 1

    def build_cell(value: float, low: float, high: float) -> Cell:
        interval = "" if math.isnan(low) else format_interval(format_value(low), format_value(high))
        return Cell(format_value(value), interval, round(value / max_value, 2) if value > 0 else 0)

    return Table(
        ["Channel", *map(get_method_title, methods)],
        [
            [Cell(channel), *(build_cell(*estimate) for estimate in estimates)]
            for channel, estimates in zip(visible_channels, values.tolist(), strict=True)
        ],
        caption=describe_intervals(methods, "Small figures") if np.isfinite(values[..., 1]).any() else "",
        omitted_row_count=len(channels) - len(visible_channels),
    )

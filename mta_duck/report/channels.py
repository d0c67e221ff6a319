"""The order, colors and chart series of channels, which the sections share."""

import pandas as pd

from mta_duck.report.charts import BLUE, DARK_GRAY, GRAY, PALETTE, Series
from mta_duck.report.formatting import get_method_title
from mta_duck.report.queries import BASELINE, LAST_TOUCH, UNATTRIBUTED, RunData

OTHER_CHANNELS_LABEL = "(all others)"


def rank_channels(run: RunData) -> list[str]:
    """Return every channel that has credit under any method, in descending order of the lead method's credit."""
    return list(dict.fromkeys([*run.get_credit(run.lead_method).index, *run.credit["channel"]]))


def get_channel_colors(run: RunData) -> dict[str, str]:
    """Return the colors of the pseudo-channels, and of the len(PALETTE) channels with the most credit."""
    channels = [name for name in run.get_credit(run.lead_method).index if name not in (BASELINE, UNATTRIBUTED)]
    return dict(zip(channels, PALETTE, strict=False)) | {BASELINE: DARK_GRAY, UNATTRIBUTED: GRAY}


def build_points(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return `Series.points` from `rows`, indexed by channel, with the column `measure` and its _low and _high."""
    columns = {"y": measure, "low": f"{measure}_low", "high": f"{measure}_high"}
    return pd.DataFrame({"x": rows.index} | {role: rows[column].to_numpy() for role, column in columns.items()})


def build_method_series(rows: pd.DataFrame, methods: list[str], measure: str) -> list[Series]:
    """Return a series for each of `methods`. The first is blue, and last touch, if not first, is gray."""
    remaining_colors = iter(PALETTE[1:])
    return [
        Series(
            get_method_title(method),
            build_points(rows[rows["method"] == method].set_index("channel"), measure),
            BLUE if index == 0 else GRAY if method == LAST_TOUCH else next(remaining_colors),
        )
        for index, method in enumerate(methods)
    ]

"""Credit over time."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.report.channels import OTHER_CHANNELS_LABEL, get_channel_colors
from mta_duck.report.charts import LIGHT_GRAY, Axis, Series, build_xy_chart
from mta_duck.report.formatting import get_method_title
from mta_duck.report.page import Block, Tabs
from mta_duck.report.queries import RunData


def build_blocks(run: RunData) -> Iterator[Block]:
    if run.trend["period"].nunique() < 2:
        return
    colors, unit = get_channel_colors(run), run.trend_unit
    credit = run.trend.pivot(index="period", columns="channel", values="conversions").fillna(0)
    top_channels = [channel for channel in colors if channel in credit]
    layers = [(channel, credit[channel], colors[channel]) for channel in top_channels]
    if len(top_channels) < credit.shape[1]:
        layers.append((OTHER_CHANNELS_LABEL, credit.drop(columns=top_channels).sum(axis=1), LIGHT_GRAY))

    def build_series(divisor: pd.Series) -> list[Series]:
        return [
            Series(name, pd.DataFrame({"x": credit.index, "y": (conversions / divisor).to_numpy()}), color)
            for name, conversions, color in layers
        ]

    yield f"Credit under {get_method_title(run.lead_method)}, by the {unit} of the conversion."
    caption = "" if unit == "day" else f"Each bar is a {unit}'s daily average, so that a part {unit} compares fairly."
    daily_series, share_series = build_series(_count_period_days(run, credit.index)), build_series(credit.sum(axis=1))
    yield Tabs(
        {
            "Conversions": build_xy_chart("stacked_bars", "Conversions a day", daily_series, Axis(), Axis(), caption),
            "Share": build_xy_chart(
                "stacked_bars", "Share of conversions", share_series, Axis(), Axis(is_percent=True)
            ),
        }
    )


def _count_period_days(run: RunData, period_starts: pd.Index) -> pd.Series:
    """Return the number of days of each period that are between `run.first_date` and `run.last_date`, inclusive."""
    starts = period_starts.to_series()
    ends = starts + pd.DateOffset(**{f"{run.trend_unit}s": 1})
    run_start, run_end = pd.Timestamp(run.first_date), pd.Timestamp(run.last_date) + pd.Timedelta(days=1)
    return (ends.clip(upper=run_end) - starts.clip(lower=run_start)).dt.days

"""How long each channel's effect lasts, and which channels lead to which, in the Hawkes model."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.report.evidence import get_judgeable_channels, label_unjudged_channels
from mta_duck.report.formatting import MISSING_VALUE, format_amount, format_count, format_number, truncate_text
from mta_duck.report.page import Block, Cell, Table
from mta_duck.report.queries import RunData

_TOUCH_COUNT = 100  # the denominator of the rates shown
_MIN_VISITS_PER_TOUCH = 0.005
_MAX_TARGET_COUNT = 2


def build_blocks(run: RunData) -> Iterator[Block]:
    durations = run.effect_durations
    if durations["median_days"].isna().all():
        return
    triggers = run.channel_triggers
    triggers = triggers[
        (triggers["from_channel"] != triggers["to_channel"])
        & triggers["to_channel"].isin(run.get_observed_channels())
        & (triggers["visits_per_touch"] >= _MIN_VISITS_PER_TOUCH)
    ]
    yield " ".join(_describe_effects(run, triggers))

    labels = label_unjudged_channels(run.evidence)
    rows = [
        [
            Cell(labels.get(row.Index, row.Index)),
            Cell(format_number(row.median_days, 1)),
            Cell(format_number(row.p90_days, 1)),
            Cell(format_amount(_TOUCH_COUNT * row.visits_per_touch)),
            Cell(_format_targets(triggers[triggers["from_channel"] == row.Index])),
        ]
        for row in durations.itertuples()
    ]
    headings = ["Channel", "Days to half the effect", "Days to 90%", f"Later visits per {_TOUCH_COUNT} touches"]
    caption = (
        "Effects are followed for 30 days. This is one model's estimate: "
        "a visitor who already meant to return looks the same as one whom a touch brought back."
    )
    yield Table([*headings, "Other channels that it leads to (visits)"], rows, caption, text_columns=(0, 4))


def _describe_effects(run: RunData, triggers: pd.DataFrame) -> Iterator[str]:
    median_days = run.effect_durations["median_days"].dropna()
    shortest, longest = format_amount(median_days.min()), format_count(median_days.max(), "day")
    period = longest if shortest == format_amount(median_days.max()) else f"{shortest} to {longest}"
    yield f"Under Hawkes, half of a touch's effect on later visits comes within {period}."
    for link in triggers[triggers["from_channel"].isin(get_judgeable_channels(run.evidence))].head(1).itertuples():
        yield (
            f"For example, {_TOUCH_COUNT} touches of {truncate_text(link.from_channel)} lead to "
            f"{format_count(_TOUCH_COUNT * link.visits_per_touch, 'visit')} through {truncate_text(link.to_channel)}."
        )


def _format_targets(triggers: pd.DataFrame) -> str:
    targets = [
        f"{truncate_text(link.to_channel)} ({format_amount(_TOUCH_COUNT * link.visits_per_touch)})"
        for link in triggers.head(_MAX_TARGET_COUNT).itertuples()
    ]
    return ", ".join(targets) or MISSING_VALUE

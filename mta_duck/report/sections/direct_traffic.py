"""The imputed channels of unknown touches, and the effect of imputation on credit."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.report.channels import build_points
from mta_duck.report.charts import BLUE, GRAY, Axis, Series, build_category_chart
from mta_duck.report.formatting import (
    describe_intervals,
    format_amount,
    format_count,
    format_list,
    format_percent,
    get_method_title,
    truncate_text,
)
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Cell, Collapsible, Figure, Table
from mta_duck.report.queries import RunData

_VARIANT_TITLES = {
    "recorded": "As recorded",
    "dropped": "Direct dropped",
    "mice": "Recovered by MICE",
    "imputed": "Recovered",
}
_MAX_CHART_CHANNELS = 12


def build_blocks(run: RunData) -> Iterator[Block]:
    if run.hidden_traffic.empty:
        return
    imputed_variant = "mice" if run.settings["direct_variant"] == "mice" else "imputed"
    shares = run.variant_credit.pivot(index="channel", columns="direct_variant", values="share").fillna(0)
    yield " ".join(_describe_hidden_traffic(run, imputed_variant))

    channels = list(run.hidden_traffic.index)
    if "recorded" in shares and imputed_variant in shares:
        recorded_shares, imputed_shares = shares["recorded"], shares[imputed_variant]
        changes = (imputed_shares - recorded_shares).round(9).sort_values(ascending=False, kind="stable")
        channels = list(dict.fromkeys([*channels, *changes.index[changes != 0]]))
        if changes.iloc[0] >= 0.001:
            largest_increase, largest_decrease = (
                f"{truncate_text(channel)} from {format_percent(recorded_shares[channel])} "
                f"to {format_percent(imputed_shares[channel])}"
                for channel in changes.index[[0, -1]]
            )
            yield f"Recovery takes {largest_decrease} of credit, and {largest_increase}."
        yield _build_figure(run, changes, imputed_variant)
    yield Collapsible("Touches and credit of every channel", _build_table(run.hidden_traffic, shares, channels))


def _describe_hidden_traffic(run: RunData, imputed_variant: str) -> Iterator[str]:
    hidden_traffic = run.hidden_traffic
    unknown_count = hidden_traffic["recovered_touches"].sum()
    unknown_share = unknown_count / (unknown_count + hidden_traffic["recorded_touches"].sum())
    yield (
        f"{format_count(unknown_count, 'touch', 'touches')}, {format_percent(unknown_share)} of all, "
        "had lost their source."
    )
    top_counts = hidden_traffic["recovered_touches"].head(3)
    top_counts = top_counts[top_counts > 0]
    yield (
        f"An estimated {format_percent(top_counts.sum() / unknown_count, 0)} of them came from "
        f"{format_list(list(top_counts.index))}."
    )
    if (blocker_share := hidden_traffic["blocker_share"].max()) >= 0.005:
        yield f"About {format_percent(blocker_share, 0)} of journeys look like those of people who block tracking."
    if run.settings["direct_variant"] == imputed_variant:
        yield "Credit in the rest of this report includes the recovered touches."
    else:
        yield "Credit in the rest of this report does not use the recovered touches."


def _build_figure(run: RunData, share_changes: pd.Series, imputed_variant: str) -> Figure:
    channels = share_changes.index[share_changes.abs().rank(method="first", ascending=False) <= _MAX_CHART_CHANNELS]
    credit = run.variant_credit.set_index("channel")
    all_series = [
        Series(_VARIANT_TITLES[variant], build_points(credit[credit["direct_variant"] == variant], "share"), color)
        for variant, color in (("recorded", GRAY), (imputed_variant, BLUE))
    ]
    captions = []
    if len(channels) < len(share_changes):
        captions.append(f"The {len(channels)} channels that move most.")
    if credit["share_low"].notna().any():
        captions.append(f"{describe_intervals([run.lead_method])} They include the uncertainty of the recovery.")
    captions.append("A source that was never recorded cannot be recovered.")
    title = f"Share of conversions under {get_method_title(run.lead_method)}, before and after recovery"
    return build_category_chart("bars", title, list(channels), all_series, Axis(is_percent=True), " ".join(captions))


def _build_table(hidden_traffic: pd.DataFrame, shares: pd.DataFrame, channels: list[str]) -> Table:
    visible_channels = channels[:MAX_TABLE_ROWS]
    touches, shares = hidden_traffic.reindex(visible_channels), shares.reindex(visible_channels).fillna(0)
    columns = {
        "Channel": visible_channels,
        "Touches recorded": map(format_amount, touches["recorded_touches"]),
        "Touches recovered": map(format_amount, touches["recovered_touches"]),
        "Part hidden": map(format_percent, touches["hidden_rate"]),
    } | {title: map(format_percent, shares[variant]) for variant, title in _VARIANT_TITLES.items() if variant in shares}
    rows = [[Cell(text) for text in row] for row in zip(*columns.values(), strict=True)]
    caption = "The last columns are shares of conversions under each way of treating direct traffic."
    return Table(list(columns), rows, caption, omitted_row_count=len(channels) - len(visible_channels))

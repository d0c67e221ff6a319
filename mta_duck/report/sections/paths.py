"""The paths with the most conversions, and the flows from first touch to last touch."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import pandas as pd

from mta_duck.report.channels import OTHER_CHANNELS_LABEL, get_channel_colors
from mta_duck.report.charts import DARK_GRAY, GRAY, LIGHT_GRAY, build_sankey_chart
from mta_duck.report.formatting import format_amount, format_percent, truncate_text
from mta_duck.report.page import Block, ColoredLabel, Figure, PathTable, Tabs
from mta_duck.report.queries import TOP_PATH_COUNT, RunData
from mta_duck.report.work_tables import UNKNOWN_CHANNEL_ID

_MAX_STEPS = 8
_MIN_NODES, _MAX_NODES = 5, 10
_MIN_NODE_SHARE = 0.02  # of all first and last touches; the labels of smaller nodes would overlap


def build_blocks(run: RunData) -> Iterator[Block]:
    if run.top_paths.empty:
        return
    colors = get_channel_colors(run)
    labels = {channel_id: (name, colors.get(name, GRAY)) for channel_id, name in run.channels["channel"].items()}
    labels[UNKNOWN_CHANNEL_ID] = ("(source lost)", DARK_GRAY)
    multi_touch_flows = run.flows[run.flows["is_multi_touch"]]
    multi_touch_share = multi_touch_flows["conversions"].sum() / run.flows["conversions"].sum()
    text = f"Of the conversions that have a touch, {format_percent(multi_touch_share, 0)} took more than one."
    if not run.hidden_traffic.empty:
        text += " Paths are shown as they were recorded, before any lost source was recovered."
    yield text

    is_multi_channel = run.top_paths["is_multi_channel"]
    all_paths_table = _build_path_table(run.top_paths.head(TOP_PATH_COUNT), labels)
    if is_multi_channel.any() and not is_multi_channel.all():
        multi_channel_table = _build_path_table(run.top_paths[is_multi_channel].head(TOP_PATH_COUNT), labels)
        yield Tabs({"All paths": all_paths_table, "With several channels": multi_channel_table})
    else:
        yield all_paths_table
    if len(multi_touch_flows) > 1:
        yield _build_flow_figure(multi_touch_flows, labels)


def _build_path_table(paths: pd.DataFrame, labels: dict[int, ColoredLabel]) -> PathTable:
    columns = {"Conversions": paths["conversions"].map(format_amount)}
    if (paths["conversion_rate"] < 1).any():
        columns["Conversion rate"] = paths["conversion_rate"].map(format_percent)
    if paths["revenue"].any():
        columns["Revenue"] = paths["revenue"].map(format_amount)
    steps = [_format_steps(channel_ids, labels) for channel_ids in paths["channel_ids"]]
    rows = list(zip(steps, zip(*columns.values(), strict=True), strict=True))
    return PathTable("The paths with the most conversions", list(columns), rows)


def _format_steps(channel_ids: Sequence[int], labels: dict[int, ColoredLabel]) -> list[ColoredLabel]:
    """Run-length encode `channel_ids`, and elide the middle of a path of more than _MAX_STEPS steps."""
    steps = []
    for channel_id, repeats in groupby(channel_ids):
        (name, color), repeat_count = labels[channel_id], len(list(repeats))
        suffix = f" \N{MULTIPLICATION SIGN}{repeat_count:,}" if repeat_count > 1 else ""
        steps.append((truncate_text(name) + suffix, color))
    if len(steps) > _MAX_STEPS:
        steps[3:-3] = [(f"{len(steps) - 6:,} more", "transparent")]
    return steps


def _build_flow_figure(flows: pd.DataFrame, labels: dict[int, ColoredLabel]) -> Figure:
    endpoints = flows.melt("conversions", ["first_channel_id", "last_channel_id"], value_name="channel_id")
    totals = endpoints.groupby("channel_id")["conversions"].sum().round(6).sort_values(ascending=False, kind="stable")
    node_count = min(max((totals >= _MIN_NODE_SHARE * totals.sum()).sum(), _MIN_NODES), _MAX_NODES)
    node_channel_ids = totals.index if len(totals) == node_count + 1 else totals.index[:node_count]
    # get_indexer returns -1 for any other channel, which the modulo maps to the last node, OTHER_CHANNELS_LABEL.
    links = pd.DataFrame(
        {
            "source": node_channel_ids.get_indexer(flows["first_channel_id"]) % (len(node_channel_ids) + 1),
            "target": node_channel_ids.get_indexer(flows["last_channel_id"]) % (len(node_channel_ids) + 1),
            "value": flows["conversions"].to_numpy(),
        }
    )
    return build_sankey_chart(
        "From first touch to last touch",
        links.groupby(["source", "target"], as_index=False).sum(),
        [*(labels[channel_id] for channel_id in node_channel_ids), (OTHER_CHANNELS_LABEL, LIGHT_GRAY)],
        "Conversions with more than one touch; the largest flows are darker. "
        "A channel that is larger on the left opens journeys; one that is larger on the right closes them.",
    )

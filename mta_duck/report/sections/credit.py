"""Credit by channel and method."""

from collections.abc import Iterator

from mta_duck.config.methods import METHODS
from mta_duck.report.channels import build_method_series, rank_channels
from mta_duck.report.charts import Axis, build_category_chart
from mta_duck.report.formatting import describe_intervals, format_amount, format_list, format_percent, get_method_title
from mta_duck.report.method_table import build_method_table, sort_methods
from mta_duck.report.page import Block, Collapsible, DefinitionList, Figure, Tabs
from mta_duck.report.queries import RunData

_MAX_CHART_CHANNELS = 12
_MAX_CHART_METHODS = 4


def build_blocks(run: RunData) -> Iterator[Block]:
    methods, channels = sort_methods(run.credit, run.lead_method), rank_channels(run)
    shares = run.get_credit(run.lead_method)["share"]
    top_shares = shares[shares.index.isin(run.get_observed_channels()) & (shares > 0)].head(3)
    if len(top_shares) > 1:
        text = (
            f"{format_list(list(top_shares.index))} get the most credit under {get_method_title(run.lead_method)}: "
            f"{format_percent(top_shares.sum(), 0)} of all conversions."
        )
        if len(methods) > 1:
            text += " The further apart the methods are on a channel, the less any one figure for it should be trusted."
        yield text

    yield _build_figure(run, channels, methods)

    tables = {
        "Share": build_method_table(run.credit, channels, methods, "share", format_percent),
        "Conversions": build_method_table(run.credit, channels, methods, "conversions", format_amount),
    }
    if run.credit["revenue"].any():
        tables["Revenue"] = build_method_table(run.credit, channels, methods, "revenue", format_amount)
    yield Tabs(tables)
    definitions = [(METHODS[method].title, METHODS[method].summary) for method in methods]
    yield Collapsible("What each method does", DefinitionList(definitions))


def _build_figure(run: RunData, channels: list[str], methods: list[str]) -> Figure:
    chart_methods = sorted(methods, key=lambda name: (name != run.lead_method, -METHODS[name].comparison_priority))
    captions = []
    if len(channels) > _MAX_CHART_CHANNELS:
        captions.append(f"The {_MAX_CHART_CHANNELS} largest of {len(channels):,} channels.")
    if run.credit["share_low"].notna().any():
        captions.append(describe_intervals(chart_methods[:_MAX_CHART_METHODS]))
    return build_category_chart(
        "dots",
        "Share of conversions",
        channels[:_MAX_CHART_CHANNELS],
        build_method_series(run.credit, chart_methods[:_MAX_CHART_METHODS], "share"),
        Axis(is_percent=True),
        " ".join(captions),
    )

"""The return on each paid channel: ROAS or, if the run has no revenue, the cost per conversion."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.report.channels import build_method_series
from mta_duck.report.charts import Axis, build_category_chart
from mta_duck.report.evidence import (
    describe_unjudged_channels,
    get_evidence_title,
    get_judgeable_channels,
    label_unjudged_channels,
)
from mta_duck.report.formatting import (
    CONSENSUS,
    describe_intervals,
    format_amount,
    format_interval,
    format_list,
    format_ratio,
    get_method_title,
    truncate_text,
)
from mta_duck.report.method_table import build_method_table, sort_methods
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Cell, Collapsible, Table
from mta_duck.report.queries import LAST_TOUCH, RunData
from mta_duck.report.verdict import find_unreliable_credit_reason

_MAX_CHART_CHANNELS = 12


def build_blocks(run: RunData) -> Iterator[Block]:
    returns = run.returns[run.returns["spend"] > 0]
    if returns.empty:
        return
    lead_returns = returns[returns["method"] == run.lead_method].set_index("channel")
    has_revenue = bool(run.credit["revenue"].any())
    measure, title = ("roas", "Revenue per unit of spend (ROAS)") if has_revenue else ("cpa", "Cost per conversion")
    yield " ".join(_describe_returns(run, lead_returns, has_revenue))

    methods = sort_methods(returns, run.lead_method)
    chart_methods = [method for method in methods if method in (run.lead_method, LAST_TOUCH)]
    chart_rows = lead_returns.head(_MAX_CHART_CHANNELS).sort_values(measure, ascending=not has_revenue, kind="stable")
    labels = label_unjudged_channels(run.evidence)
    # The order of the bars is a ranking, so the channels that are not judgeable come last.
    chart_channels = [labels.get(channel, channel) for channel in sorted(chart_rows.index, key=labels.__contains__)]
    labeled_returns = returns.assign(channel=[labels.get(channel, channel) for channel in returns["channel"]])
    captions = []
    if len(lead_returns) > _MAX_CHART_CHANNELS:
        captions.append(f"The {_MAX_CHART_CHANNELS} of {len(lead_returns):,} channels with the most spend.")
    if lead_returns[f"{measure}_low"].notna().any():
        captions.append(describe_intervals(chart_methods))
    if has_revenue:
        captions.append("At the dashed line revenue equals spend, before the cost of what was sold.")
    yield build_category_chart(
        "bars",
        title,
        chart_channels,
        build_method_series(labeled_returns, chart_methods, measure),
        Axis(reference=1 if has_revenue else None),
        " ".join(captions),
    )
    yield _build_table(run, lead_returns, has_revenue)
    if len(methods) > 1:
        method_table = build_method_table(returns, list(lead_returns.index), methods, measure, format_ratio)
        yield Collapsible(f"{'ROAS' if has_revenue else title} under every method", method_table)


def _describe_returns(run: RunData, lead_returns: pd.DataFrame, has_revenue: bool) -> Iterator[str]:
    spend, conversions, revenue = (
        format_amount(lead_returns[column].sum()) for column in ("spend", "conversions", "revenue")
    )
    revenue_clause = f" and revenue of {revenue}" if has_revenue else ""
    yield (
        f"Under {get_method_title(run.lead_method)}, spend of {spend} is credited with "
        f"{conversions} conversions{revenue_clause}."
    )

    judgeable_returns = lead_returns[lead_returns.index.isin(get_judgeable_channels(run.evidence))]
    if find_unreliable_credit_reason(run):
        yield "The doubt at the top of this report applies here too: do not rank channels on these figures."
    elif run.reference_method != CONSENSUS:
        yield "One method cannot show which channels pay. Add consensus to --methods before you rank them."
    elif has_revenue:
        yield from _describe_roas(run, judgeable_returns)
    elif len(costs := judgeable_returns["cpa"].dropna()) > 1:
        yield (
            f"Of the channels that can be judged, {truncate_text(costs.idxmin())} has the cheapest conversions, "
            f"at {format_ratio(costs.min())} each."
        )
    yield from describe_unjudged_channels(run.evidence[run.evidence.index.isin(lead_returns.index)])
    if unmatched_channels := list(lead_returns.index[~lead_returns.index.isin(run.channels["channel"])]):
        yield f"No touch was found for {format_list(unmatched_channels)}: check the names in the spend file."


def _describe_roas(run: RunData, returns: pd.DataFrame) -> Iterator[str]:
    roas = returns["roas"]
    if len(returns) > 1:
        best = returns.loc[roas.idxmax()]
        interval = format_interval(format_ratio(best["roas_low"]), format_ratio(best["roas_high"]))
        yield (
            f"Of the channels that can be judged, {truncate_text(best.name)} has the highest return, "
            f"{format_ratio(best['roas'])} for each 1 spent{f' (range {interval})' if interval else ''}."
        )
    # The channel with the most spend whose last-touch interval is entirely above the lead method's.
    last_touch_returns = run.returns[run.returns["method"] == LAST_TOUCH].set_index("channel").reindex(returns.index)
    for channel in returns.index[last_touch_returns["roas_low"] > returns["roas_high"]][:1]:
        yield (
            f"{truncate_text(channel)} returns {format_ratio(roas[channel])}, "
            f"where last touch would report {format_ratio(last_touch_returns.at[channel, 'roas'])}."
        )
    if unprofitable_channels := list(returns.index[returns["roas_high"] < 1]):
        yield f"Revenue falls short of spend for {format_list(unprofitable_channels)}, even at the top of the range."


def _build_table(run: RunData, returns: pd.DataFrame, has_revenue: bool) -> Table:
    visible_rows = returns.head(MAX_TABLE_ROWS)

    def build_ratio_cells(measure: str) -> list[Cell]:
        estimates = visible_rows[[measure, f"{measure}_low", f"{measure}_high"]].to_numpy(float)
        return [
            Cell(format_ratio(value), format_interval(format_ratio(low), format_ratio(high)))
            for value, low, high in estimates
        ]

    def build_amount_cells(measure: str) -> list[Cell]:
        return [Cell(format_amount(value)) for value in visible_rows[measure]]

    columns = {
        "Channel": [Cell(channel) for channel in visible_rows.index],
        "Evidence": [Cell(get_evidence_title(run.evidence, channel)) for channel in visible_rows.index],
        "Spend": build_amount_cells("spend"),
        "ROAS": build_ratio_cells("roas"),
        "Cost per conversion": build_ratio_cells("cpa"),
        "Conversions": build_amount_cells("conversions"),
        "Revenue": build_amount_cells("revenue"),
    }
    if not has_revenue:
        del columns["ROAS"], columns["Revenue"]
    if run.evidence.empty:
        del columns["Evidence"]
    text_columns = (0, 1) if "Evidence" in columns else (0,)
    caption = f"Under {get_method_title(run.lead_method)}. These are averages: the next unit of spend may return less."
    if visible_rows["cpa_low"].notna().any():
        caption += f" {describe_intervals([run.lead_method], 'Small figures')}"
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, caption, text_columns, len(returns) - len(visible_rows))

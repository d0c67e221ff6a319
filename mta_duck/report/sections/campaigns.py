"""Credit by campaign."""

from collections.abc import Callable, Iterator

from mta_duck.report.evidence import label_unjudged_channels
from mta_duck.report.formatting import format_amount, format_percent, format_ratio, get_method_title
from mta_duck.report.page import Block, Cell, Table
from mta_duck.report.queries import RunData

# The column and the formatter of each heading.
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "Conversions": ("conversions", format_amount),
    "Share": ("share", format_percent),
    "Revenue": ("revenue", format_amount),
    "Spend": ("spend", format_amount),
    "ROAS": ("roas", format_ratio),
    "Cost per conversion": ("cpa", format_ratio),
}


def build_blocks(run: RunData) -> Iterator[Block]:
    campaigns = run.campaigns
    if campaigns.empty:
        return
    text = f"Credit under {get_method_title(run.lead_method)}, for the touches that name a campaign."
    if not run.hidden_traffic.empty:
        text += (
            " Touches whose source was recovered name none, "
            "so a channel's campaigns can add up to less than the channel."
        )
    yield text

    labels = label_unjudged_channels(run.evidence)
    columns = {
        "Campaign": [Cell(row.campaign, note=labels.get(row.channel, row.channel)) for row in campaigns.itertuples()]
    }
    for heading, (column, format_value) in _MEASURES.items():
        if campaigns[column].any():
            columns[heading] = [Cell(format_value(value)) for value in campaigns[column]]
    omitted_row_count = campaigns["campaign_count"].iloc[0] - len(campaigns)
    yield Table(list(columns), list(zip(*columns.values(), strict=True)), omitted_row_count=omitted_row_count)

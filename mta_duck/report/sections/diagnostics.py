"""The run's diagnostics: warnings as cards, and notes in a collapsed table."""

import re
from collections.abc import Iterator

import pandas as pd

from mta_duck.report.formatting import format_amount, format_count, humanize_identifier, truncate_text
from mta_duck.report.page import Block, Card, CardGroup, Cell, Collapsible, Table
from mta_duck.report.queries import RunData

# An example may quote an input row, including its user id. These contain only channels, sources, columns or totals.
_CHECKS_WITH_ANONYMOUS_EXAMPLES = {
    "causal_assumptions",
    "causal_touches_after_orders",
    "conversions_beyond_spend_dates",
    "direct_is_large",
    "direct_on_deep_pages",
    "experiment_capped",
    "experiment_dates_ignored",
    "experiment_uninformative",
    "experiments_contradict",
    "experiments_overlap",
    "merged_spellings",
    "own_domains_unknown",
    "own_site_referrals",
    "payment_referrals",
    "revenue_in_usd",
    "spend_without_touches",
    "tracking_outage",
    "unassigned_sources",
    "unused_columns",
    "weak_signal",
}
# Advice about an input starts with the file name, or with the absolute path if two files share a name.
_DIRECTORY_PREFIX_PATTERN = re.compile(r"^(?:[A-Za-z]:)?[/\\](?:[^/\\]*?[/\\])*?(?=[^/\\]*(?:: |, column ))")


def build_blocks(run: RunData) -> Iterator[Block]:
    warning_cards, note_rows = [], []
    for diagnostic in run.diagnostics.to_dict("records"):
        title = humanize_identifier(diagnostic["check_name"])
        count = "" if pd.isna(diagnostic["count"]) else format_amount(diagnostic["count"])
        advice = _DIRECTORY_PREFIX_PATTERN.sub("", diagnostic["advice"])
        if diagnostic["check_name"] in _CHECKS_WITH_ANONYMOUS_EXAMPLES and pd.notna(diagnostic["example"]):
            advice += f" ({truncate_text(diagnostic['example'], 120)})"
        if diagnostic["severity"] == "warning":
            warning_cards.append(Card(f"{title}: {count}" if count else title, "warning", advice))
        else:
            note_rows.append([Cell(title), Cell(count), Cell(advice)])

    if warning_cards:
        yield CardGroup(warning_cards)
    elif note_rows:
        yield "The checks raised no warnings."
    if note_rows:
        title = f"{format_count(len(note_rows), 'note')} on how the data was treated"
        yield Collapsible(title, Table(["Check", "Count", "Meaning"], note_rows, text_columns=(0, 2)))

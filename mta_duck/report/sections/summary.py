"""The summary at the top of the page: the verdict on last touch, and the gaps that support it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from mta_duck.report.channels import build_points
from mta_duck.report.charts import BLUE, GRAY, LIGHT_GRAY, ORANGE, Axis, Series, build_category_chart
from mta_duck.report.evidence import (
    NOT_JUDGED,
    describe_holdout,
    format_test_motive,
    get_unjudged_evidence,
    select_next_tests,
)
from mta_duck.report.formatting import (
    CONSENSUS,
    describe_intervals,
    format_count,
    format_interval,
    format_list,
    format_percent,
    format_percentage_points,
    get_method_title,
    humanize_identifier,
    truncate_text,
)
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Card, CardGroup, Cell, Collapsible, Figure, Table
from mta_duck.report.queries import BASELINE, SHAPLEY, UNATTRIBUTED, RunData
from mta_duck.report.verdict import (
    INCONCLUSIVE,
    NEGLIGIBLE,
    OVER_RATED,
    UNDER_RATED,
    classify_channels,
    find_inconclusive_reason,
)

_MAX_CARD_ENTRIES = 4
_MAX_CHART_CHANNELS = 16
_VERDICT_COLORS = {
    OVER_RATED: ORANGE,
    UNDER_RATED: BLUE,
    NEGLIGIBLE: LIGHT_GRAY,
    INCONCLUSIVE: GRAY,
    NOT_JUDGED: LIGHT_GRAY,
}


@dataclass(frozen=True)
class _Wording:
    """The text that depends on the reference method."""

    headline_prefix: str
    introduction: str
    no_verdict_explanation: str
    naming_rule: str
    card_suffix: str
    gap_suffixes: Mapping[str, str]  # by direction


_WORDINGS = {
    CONSENSUS: _Wording(
        headline_prefix="Last touch",
        introduction="Last touch gives each conversion to the final visit. Consensus weighs rival models of what the "
        "touches achieved, and any lift tests. A channel is named only where the models agree, or a test shows it.",
        no_verdict_explanation="Here the gaps are within chance, or the models differ on their direction.",
        naming_rule="A named channel's range can cross 0: the models agree on the direction of its gap, not on its "
        "size. Only an experiment shows cause, so test a large move of budget before you make it.",
        card_suffix="by last touch",
        gap_suffixes={"over": "too many", "under": "too few"},
    ),
    SHAPLEY: _Wording(
        headline_prefix="Against Shapley alone, last touch",
        introduction="Last touch gives each conversion to the final visit. Shapley splits it by how much each channel "
        "in the journey adds to the chance of converting. It is one model, and can be far off where channels follow "
        "intent or cause later visits. Add consensus to --methods before you move budget.",
        no_verdict_explanation="Their gaps are too small to matter, or within what chance could produce.",
        naming_rule="A channel is named only if its gap is large enough to matter, and still clear after allowing for "
        "the number of channels compared. A gap shows that two methods differ, not which is right.",
        card_suffix="against Shapley",
        gap_suffixes={"over": "more", "under": "fewer"},
    ),
}


def build_summary(run: RunData) -> tuple[str, list[Block]]:
    """Return the headline and the blocks below it."""
    if reason := find_inconclusive_reason(run):
        return reason.headline, [reason.explanation]
    gaps, wording = classify_channels(run), _WORDINGS[run.reference_method]
    over_rated, under_rated = gaps[gaps["verdict"] == OVER_RATED], gaps[gaps["verdict"] == UNDER_RATED][::-1]
    clauses = [
        f"{verb} {format_list(list(rows.index[:2]))}"
        for verb, rows in (("over-rates", over_rated), ("under-rates", under_rated))
        if len(rows)
    ]
    sentences = [wording.introduction]
    if clauses:
        headline = f"{wording.headline_prefix} {', and '.join(clauses)}"
    elif (gaps["verdict"] == NEGLIGIBLE).all():
        headline = "Last touch and Shapley agree on every channel"
        sentences.append("No gap between them is large enough to matter.")
    else:
        headline = "No channel is clearly over- or under-rated by last touch"
        sentences.append(wording.no_verdict_explanation)

    blocks: list[Block] = [" ".join([*sentences, *_describe_caveats(run)])]
    for cards in (
        [_build_card(run, over_rated, "over"), _build_card(run, under_rated, "under")],
        [_build_unjudged_card(run), _build_next_test_card(run)],
    ):
        if visible_cards := [card for card in cards if card.entries]:
            blocks.append(CardGroup(visible_cards))
    if not run.gaps.empty:
        table = _build_table(gaps, run.reference_method)
        blocks += [_build_figure(gaps, run.reference_method), Collapsible("The gap of every channel", table)]
    return headline, blocks


def _describe_caveats(run: RunData) -> Iterator[str]:
    shares = run.get_credit(run.reference_method)["share"]
    if shares.get(BASELINE, 0) >= 0.005:
        verb = "roughly estimates" if run.has_diagnostic("rough_baseline") else "estimates"
        yield (
            f"{get_method_title(run.reference_method)} {verb} that {format_percent(shares[BASELINE], 0)} of "
            "conversions would have happened anyway, and calls them (baseline)."
        )
    if shares.get(UNATTRIBUTED, 0) >= 0.05:
        yield (
            f"{format_percent(shares[UNATTRIBUTED], 0)} of conversions have no touch, "
            "and neither method can place them."
        )
    if warning_count := (run.diagnostics["severity"] == "warning").sum():
        yield f"Read the {'warning' if warning_count == 1 else 'warnings'} under Data problems before you act."


def _build_card(run: RunData, gaps: pd.DataFrame, direction: Literal["over", "under"]) -> Card:
    title, wording = get_method_title(run.reference_method), _WORDINGS[run.reference_method]
    suffix = wording.gap_suffixes[direction]

    def build_entry(row: Any) -> tuple[str, str, str]:
        if math.isnan(row.gap):
            return truncate_text(row.Index, 60), "", "Add last_touch to --methods for the size of the gap"
        return (
            truncate_text(row.Index, 60),
            f"{format_count(round(abs(row.gap) * run.conversions), 'conversion')} {suffix}",
            f"{format_percent(row.last_touch_share)} of credit by last touch, {format_percent(row.share)} by {title}",
        )

    entries = [build_entry(row) for row in gaps.head(_MAX_CARD_ENTRIES).itertuples()]
    heading = f"{direction.title()}-rated {wording.card_suffix}"
    return Card(heading, direction, _describe_omitted_channels(gaps.index), entries)


def _build_unjudged_card(run: RunData) -> Card:
    reasons = get_unjudged_evidence(run.evidence)["reason"]
    entries = [
        (truncate_text(channel, 60), humanize_identifier(reason), "")
        for channel, reason in reasons.head(_MAX_CARD_ENTRIES).items()
    ]
    return Card("Cannot be judged from this data", "warning", _describe_omitted_channels(reasons.index), entries)


def _build_next_test_card(run: RunData) -> Card:
    entries = [
        (
            truncate_text(test.Index, 60),
            "Quicker to test" if index else humanize_identifier(format_test_motive(test)),
            describe_holdout(test),
        )
        for index, test in enumerate(select_next_tests(run.evidence))
    ]
    return Card("Next lift test", "neutral", entries=entries)


def _describe_omitted_channels(channels: pd.Index) -> str:
    omitted_channels = list(channels[_MAX_CARD_ENTRIES:])
    return f"Also {format_list(omitted_channels)}." if omitted_channels else ""


def _build_figure(gaps: pd.DataFrame, method: str) -> Figure:
    # A gap is at most 1, so adding is_material ranks the material gaps first.
    is_material = gaps["verdict"].isin([OVER_RATED, UNDER_RATED])
    visible_gaps = gaps[(gaps["gap"].abs() + is_material).rank(method="first", ascending=False) <= _MAX_CHART_CHANNELS]
    all_series = [
        Series(verdict, build_points(visible_gaps[visible_gaps["verdict"] == verdict], "gap"), color)
        for verdict, color in _VERDICT_COLORS.items()
        if verdict in set(visible_gaps["verdict"])
    ]
    caption = f"{describe_intervals([method])} {_WORDINGS[method].naming_rule}"
    if len(visible_gaps) < len(gaps):
        caption = f"The {len(visible_gaps)} main gaps of {len(gaps):,}. {caption}"
    axis = Axis("Gap in share of conversions", is_percent=True)
    title = f"Last touch minus {get_method_title(method)}"
    return build_category_chart("bars", title, list(visible_gaps.index), all_series, axis, caption)


def _build_table(gaps: pd.DataFrame, method: str) -> Table:
    visible_gaps = gaps.sort_values("gap", key=abs, ascending=False, kind="stable").head(MAX_TABLE_ROWS)
    rows = [
        [
            Cell(row.Index),
            Cell(row.verdict),
            Cell(format_percent(row.last_touch_share)),
            Cell(format_percent(row.share)),
            Cell(
                format_percentage_points(row.gap),
                format_interval(format_percentage_points(row.gap_low), format_percentage_points(row.gap_high)),
            ),
        ]
        for row in visible_gaps.itertuples()
    ]
    headings = ["Channel", "Verdict", "Last touch", get_method_title(method), "Gap, in points"]
    return Table(headings, rows, text_columns=(0, 1), omitted_row_count=len(gaps) - len(visible_gaps))

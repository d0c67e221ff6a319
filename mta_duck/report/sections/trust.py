"""How far each channel's consensus credit can be trusted, and which lift test to run next."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.config.methods import METHODS
from mta_duck.report.evidence import describe_next_test, get_evidence_title, get_marketing_evidence
from mta_duck.report.formatting import (
    CONSENSUS,
    describe_intervals,
    format_amount,
    format_interval,
    format_percent,
    humanize_identifier,
)
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Cell, Collapsible, Table
from mta_duck.report.queries import RunData
from mta_duck.report.verdict import find_unreliable_credit_reason

_MODEL_SUMMARIES = {"hawkes_redirected": "Hawkes, except that a touch which follows existing demand does not start it."}


def build_blocks(run: RunData) -> Iterator[Block]:
    evidence = get_marketing_evidence(run.evidence)
    if evidence.empty:
        return
    yield " ".join(describe_next_test(evidence))
    if find_unreliable_credit_reason(run):
        yield "The doubt at the top of this report applies here too, even where the models agree."
    yield _build_evidence_table(run, evidence)
    yield Collapsible("The models in Consensus", _build_model_table(run))


def _build_evidence_table(run: RunData, evidence: pd.DataFrame) -> Table:
    visible_rows = evidence.head(MAX_TABLE_ROWS)
    shares = run.get_credit(CONSENSUS).reindex(visible_rows.index).fillna({"share": 0})
    columns = {
        "Channel": [Cell(channel) for channel in visible_rows.index],
        "Evidence": [
            Cell(get_evidence_title(evidence, channel), humanize_identifier(reason))
            for channel, reason in visible_rows["reason"].items()
        ],
        "Consensus share": [
            Cell(format_percent(share), format_interval(format_percent(low), format_percent(high)))
            for share, low, high in shares[["share", "share_low", "share_high"]].to_numpy(float)
        ],
    }
    captions = ["In the order in which to test them."]
    if shares["share_low"].notna().any():
        captions.append(describe_intervals([CONSENSUS], "Small figures"))
    if visible_rows["spend_at_risk"].notna().any():
        columns["Spend at risk"] = [Cell(format_amount(spend)) for spend in visible_rows["spend_at_risk"]]
        captions.append("Spend at risk is the part that the evidence may not justify.")
    if visible_rows["holdout_days"].notna().any():
        columns["Users to hold out"] = [
            Cell(format_percent(share, 0), f"about {format_amount(user_count)}" if user_count > 0 else "")
            for share, user_count in visible_rows[["holdout_share", "holdout_users"]].to_numpy(float)
        ]
        columns["Days"] = [Cell(format_amount(days)) for days in visible_rows["holdout_days"]]
        captions.append(
            "The holdout is the smallest that tells the credit from no effect, with 80% power. "
            "A plain split by audience or region needs more."
        )
    elif "events" not in run.inputs:
        captions.append("A path table has no users or dates, so it cannot size a holdout.")
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, " ".join(captions), (0, 1), len(evidence) - len(visible_rows))


def _build_model_table(run: RunData) -> Table:
    models, has_tests = run.consensus_models, not run.experiments.empty
    summaries = {name: method.summary for name, method in METHODS.items()} | _MODEL_SUMMARIES
    columns = {
        "Model": [humanize_identifier(model) for model in models["model"]],
        "What it does": [summaries.get(model, "") for model in models["model"]],
        "Weight before the tests": [format_percent(weight, 0) for weight in models["prior_weight"]],
        "Weight": [format_percent(weight, 0) for weight in models["weight"]],
    }
    if not has_tests:
        del columns["Weight before the tests"]
    rows = [[Cell(text) for text in row] for row in zip(*columns.values(), strict=True)]
    return Table(list(columns), rows, text_columns=(0, 1))

"""Read and describe mta_channel_evidence, for the report and the terminal."""

import math
from collections.abc import Iterator
from typing import Any

import duckdb
import pandas as pd

from mta_duck.report.formatting import format_amount, format_count, format_list, format_percent, truncate_text

NOT_JUDGED = "Not judged"
EVIDENCE_TITLES = {"experiment": "Lift-tested", "models_agree": "Models agree", "models_disagree": "Models disagree"}
_MAX_PRACTICAL_HOLDOUT_DAYS = 90


def read_evidence(connection: duckdb.DuckDBPyConnection) -> pd.DataFrame:
    """Return mta_channel_evidence, indexed by channel, in order of test_priority. It is empty without `consensus`."""
    evidence = connection.execute("from mta_channel_evidence order by test_priority nulls last, channel").df()
    return evidence.set_index("channel")


def get_marketing_evidence(evidence: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `evidence` except those of direct traffic, which has no test_priority."""
    return evidence[evidence["test_priority"].notna()]


def get_judgeable_channels(evidence: pd.DataFrame) -> pd.Index:
    """Return the only channels that a verdict or a recommendation may name."""
    return evidence.index[evidence["is_judgeable"]]


def get_unjudged_evidence(evidence: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the marketing channels that are not judgeable."""
    return get_marketing_evidence(evidence[~evidence["is_judgeable"]])


def label_unjudged_channels(evidence: pd.DataFrame) -> dict[str, str]:
    """Map each marketing channel that is not judgeable to a label that says so."""
    return {channel: f"{channel} ({NOT_JUDGED.lower()})" for channel in get_unjudged_evidence(evidence).index}


def get_evidence_title(evidence: pd.DataFrame, channel: str) -> str:
    if channel in evidence.index and evidence.at[channel, "is_judgeable"]:
        return EVIDENCE_TITLES[evidence.at[channel, "evidence"]]
    return NOT_JUDGED


def describe_trust(evidence: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence for each level of evidence that a judgeable channel has."""
    judgeable = evidence[evidence["is_judgeable"]]
    for level, title in EVIDENCE_TITLES.items():
        if channels := list(judgeable.index[judgeable["evidence"] == level]):
            yield f"{title}: {format_list(channels, 5)}."


def describe_unjudged_channels(evidence: pd.DataFrame) -> Iterator[str]:
    """Yield one sentence that groups by reason the marketing channels that are not judgeable, if there are any."""
    groups = get_unjudged_evidence(evidence).groupby("reason", sort=False)
    if clauses := [f"{format_list(list(rows.index))} ({reason})" for reason, rows in groups]:
        yield f"{NOT_JUDGED}: {'; '.join(clauses)}."


def select_next_tests(evidence: pd.DataFrame) -> list[Any]:
    """Return the row of the first test and, if its holdout is impractically long, that of the first which is not."""
    candidates = get_marketing_evidence(evidence)
    tests = list(candidates.head(1).itertuples())
    # holdout_days is NaN if no holdout is feasible.
    if tests and not tests[0].holdout_days <= _MAX_PRACTICAL_HOLDOUT_DAYS:
        tests += candidates[candidates["holdout_days"] <= _MAX_PRACTICAL_HOLDOUT_DAYS].head(1).itertuples()
    return tests


def describe_next_test(evidence: pd.DataFrame) -> Iterator[str]:
    for index, test in enumerate(select_next_tests(evidence)):
        channel = truncate_text(test.Index)
        if index == 0:
            yield f"Next lift test: {channel}, which has {format_test_motive(test)}."
        else:
            yield f"{channel} is quicker to test."
        if holdout := describe_holdout(test):
            yield f"{holdout}."


def format_test_motive(test: Any) -> str:
    """Return why `test`, the first row of mta_channel_evidence, is first."""
    return f"{format_amount(test.spend_at_risk)} of spend at risk" if test.spend_at_risk > 0 else "the widest range"


def describe_holdout(test: Any) -> str:
    """Return the holdout of `test`, a row of mta_channel_evidence, or "" if it has none."""
    if math.isnan(test.holdout_days):
        return ""
    users, duration = f"{format_percent(test.holdout_share, 0)} of its users", format_count(test.holdout_days, "day")
    if test.holdout_days > _MAX_PRACTICAL_HOLDOUT_DAYS:
        return f"Its credit is too small to confirm soon: holding out {users} would take {duration}"
    return f"Hold out {users} (about {format_amount(test.holdout_users)}) for {duration}"

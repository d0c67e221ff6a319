"""The answer and the report sections of the validation study."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.domain.findings import Chart, Section
from mta_duck.studies.validation.runs import TESTED_METHOD
from mta_duck.studies.validation.scores import SCORED_FAMILIES, WORLD_KEYS, select_scored

_COMPARED_METHODS = ("last_touch", "linear", "markov", "shapley", "hawkes", "consensus", TESTED_METHOD)


def format_answer(scores: pd.DataFrame, targets: pd.DataFrame, user_count: int) -> str:
    scored, sentences = select_scored(scores), []
    errors = scored.groupby("method")["misallocated"].mean().reindex(_COMPARED_METHODS).dropna()
    if len(errors):
        world_count = scored.groupby(WORLD_KEYS).ngroups
        worlds = "one world" if world_count == 1 else f"{world_count} worlds"
        summary = ", ".join(f"{method} {error:.1%}" for method, error in errors.items())
        sentences.append(f"Credit on the wrong channel, over {worlds} of {user_count:,} users: {summary}.")
    if len(targets):
        sentences.append(f"Targets met: {targets['is_met'].sum()} of {len(targets)}.")
    return " ".join(sentences) or "No target applies to these families. The report has their scores."


def build_sections(scores: pd.DataFrame, evidence: pd.DataFrame, targets: pd.DataFrame) -> list[Section]:
    sections = _iterate_sections(scores, evidence, targets)
    return [section for section in sections if section.table is not None and len(section.table)]


def _iterate_sections(scores: pd.DataFrame, evidence: pd.DataFrame, targets: pd.DataFrame) -> Iterator[Section]:
    yield Section(
        "Targets",
        "The figures are those of the consensus unless they name another method. The truth is the orders lost when one"
        " channel is disabled, and shares leave out Direct.",
        _format_targets(targets),
    )
    by_method = select_scored(scores).groupby("method", as_index=False)
    errors = by_method.agg(
        misallocated=("misallocated", "mean"),
        worst=("misallocated", "max"),
        coverage=("coverage", "mean"),
        width=("width", "mean"),
    )
    yield Section(
        "Methods",
        "Misallocated credit is half the total distance from the true shares. Coverage is the part of a world's true"
        " shares that lie inside the intervals. Only the intervals of the consensus allow for a wrong model.",
        errors.sort_values("misallocated"),
        Chart("bars", "method", "misallocated"),
        ["misallocated", "worst", "coverage", "width"],
    )
    yield _build_family_section(
        "Misallocated credit by family",
        "No single model is best in every family.",
        select_scored(scores),
        "misallocated",
    )
    verdicts = select_scored(evidence).assign(is_open=lambda table: table["is_intent"] & table["is_judgeable"])
    yield Section(
        "Verdicts on last touch",
        "A verdict is wrong if the truth lies on the other side of last touch. An intent channel has almost no effect,"
        " and should not be open to advice before it is tested.",
        verdicts.groupby("family", sort=False, as_index=False).agg(
            verdicts=("verdict", "count"),
            wrong=("is_wrong", "sum"),
            intent_channels=("is_intent", "sum"),
            open_to_advice=("is_open", "sum"),
        ),
    )
    unscored = scores[~scores["family"].isin(SCORED_FAMILIES)]
    yield _build_family_section(
        "Orders credited to ads that have no effect",
        "The truth is 0. In null_navigation a channel only labels a visit that would have happened anyway, which no log"
        " can show.",
        unscored[unscored["misallocated"].isna()],
        "marketing_share",
    )
    yield _build_family_section(
        "The same log with another truth",
        "A twin has exactly the log of the family that it is named after, so no method can be right on both. Only a"
        " test tells them apart. These are misallocated shares, and are not in the means above.",
        unscored.dropna(subset="misallocated"),
        "misallocated",
    )


def _build_family_section(heading: str, text: str, scores: pd.DataFrame, column: str) -> Section:
    table = scores.pivot_table(column, "family", "method", sort=False)
    methods = [method for method in _COMPARED_METHODS if method in table]
    return Section(heading, text, table[methods].rename_axis(columns=None).reset_index(), percent_columns=methods)


def _format_targets(targets: pd.DataFrame) -> pd.DataFrame:
    formats = {"share": (".1%", ".0%"), "count": (".3g", ".3g")}
    rows = [
        (
            row.figure,
            format(row.value, formats[row.unit][0]),
            f"{row.bound} {row.target:{formats[row.unit][1]}}",
            "met" if row.is_met else "missed",
        )
        for row in targets.itertuples()
    ]
    return pd.DataFrame(rows, columns=["figure", "value", "target", "result"])

"""The lift tests, and how near each method came to them."""

from collections.abc import Iterator

import pandas as pd

from mta_duck.report.formatting import (
    CONSENSUS,
    format_amount,
    format_count,
    format_date,
    format_interval,
    format_number,
    get_method_title,
)
from mta_duck.report.page import MAX_TABLE_ROWS, Block, Cell, Table
from mta_duck.report.queries import LAST_TOUCH, RunData

_MAX_TEST_COLUMNS = 5


def build_blocks(run: RunData) -> Iterator[Block]:
    results = run.experiments
    if results.empty:
        return
    tests = results.drop_duplicates("experiment").set_index("experiment")
    scores = score_methods(results)
    consistent_count = (scores["covered_count"] == len(tests)).sum()
    scope = "the test" if len(tests) == 1 else "every test"
    sentences = [
        f"The credit of {consistent_count} of {format_count(len(scores), 'method')} is consistent with {scope}."
    ]
    if len(scores) > 1:
        sentences.append(
            f"{get_method_title(scores.index[0])} came nearest, and {get_method_title(scores.index[-1])} was furthest."
        )
    if CONSENSUS in scores.index:
        sentences.append("Consensus is calibrated to the tests, so it is scored on its credit before them.")
    yield " ".join(sentences)
    yield _build_test_table(tests, results)
    yield _build_score_table(scores, tests, results)


def score_methods(results: pd.DataFrame) -> pd.DataFrame:
    """Score the uncalibrated credit in `results`, rows of mta_experiment_results. The nearest method is first."""
    credit = results["credited_before_tests"]
    scored = results.assign(
        error=(credit - results["measured"]).abs() / results["standard_error"],
        is_covered=credit.between(results["measured_low"], results["measured_high"]),
    )
    scores = scored.groupby("method").agg(mean_error=("error", "mean"), covered_count=("is_covered", "sum"))
    return scores.round(6).sort_values("mean_error", kind="stable")


def _build_test_table(tests: pd.DataFrame, results: pd.DataFrame) -> Table:
    visible_tests = tests.head(MAX_TABLE_ROWS)
    columns = {
        "Test": [
            Cell(f"{test.Index}. {test.channel}", f"{format_date(test.start_date)} to {format_date(test.end_date)}")
            for test in visible_tests.itertuples()
        ],
        "Measure": [Cell(f"Incremental {unit}") for unit in visible_tests["unit"]],
        "Result": [
            Cell(format_amount(value), format_interval(format_amount(low), format_amount(high)))
            for value, low, high in visible_tests[["measured", "measured_low", "measured_high"]].to_numpy(float)
        ],
    }
    for heading, method, column in (
        ("Last touch", LAST_TOUCH, "credited"),
        ("Consensus before", CONSENSUS, "credited_before_tests"),
        ("Consensus after", CONSENSUS, "credited"),
    ):
        credit = results[results["method"] == method].set_index("experiment")[column]
        if len(credit):
            columns[heading] = [Cell(format_amount(value)) for value in credit.reindex(visible_tests.index)]
    caption = "Small figures are the tests' 95% intervals. Credit is for the same channel, dates and spend."
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, caption, (0, 1), len(tests) - len(visible_tests))


def _build_score_table(scores: pd.DataFrame, tests: pd.DataFrame, results: pd.DataFrame) -> Table:
    experiments = tests.index[:_MAX_TEST_COLUMNS]
    credit = results.pivot(index="method", columns="experiment", values="credited_before_tests")
    rows = [
        [
            Cell(get_method_title(score.Index)),
            *(Cell(format_amount(value)) for value in credit.loc[score.Index, experiments]),
            Cell(f"{score.covered_count} of {len(tests)}"),
            Cell(format_number(score.mean_error, 1)),
        ]
        for score in scores.itertuples()
    ]
    credit_headings = [f"Credit in test {experiment}" for experiment in experiments]
    headings = ["Method", *credit_headings, "Within the test's interval", "Mean error"]
    caption = "The error is in standard errors of the test. One below 2 may be the test's own noise."
    return Table(headings, rows, caption)

"""The queries in sql/, compared with independently computed rows."""

from datetime import date

import duckdb
import pandas as pd
import pytest

import mta_duck
from mta_duck.config.project import PROJECT_DIR
from tests.support.evidence import build_evidence, build_experiment_results

QUERIES = {file.stem: file.read_text() for file in sorted((PROJECT_DIR / "sql").glob("*.sql"))}
SEARCH = "Search > Brand"  # a query that split paths at the separator would split this name
# Each user's steps by day of the year: a channel, or an order's revenue. Day 61, 2 March 2026, is a Monday.
STEPS_BY_USER = {
    "ann": [(61, "Social"), (63, "Email"), (63, 100), (69, "Email"), (69, 40)],
    "bob": [(61, "Social"), (62, SEARCH), (64, "Social"), (68, SEARCH), (68, 200)],
    "cat": [(62, SEARCH), (62, 60)],
    "dan": [(61, "Social"), (62, "Email")],
    "eve": [(61, "Social")],
    "fay": [(20, "Display"), (41, SEARCH), (61, 20)],  # Display has expired
    "gus": [(62, 10)],
    "hal": [(62, "Direct"), (63, "Email"), (64, "Direct"), (64, 30)],
}
SPEND = {"Social": 100, "Email": 25, SEARCH: 400}

WEEK_1, WEEK_2 = date(2026, 3, 2), date(2026, 3, 9)
# Where a query names consensus, these are its expected rows for linear.
EXPECTED_ROWS = {
    "assists": [("Social", 2, 0, None), ("Direct", 1, 1, 1), ("Email", 1, 2, 1 / 2), (SEARCH, 1, 3, 1 / 3)],
    "time_to_convert": [(0, 2, 2 / 6), (2, 2, 4 / 6), (7, 1, 5 / 6), (20, 1, 1)],
    "channel_pairs": [("Email", "Social", 2, 1, 0.5), ("Direct", "Email", 1, 1, 1), (SEARCH, "Social", 1, 1, 1)],
    "path_length": [(1, 4, 3 / 4, 120), (2, 2, 1 / 2, 100), (3, 1, 1, 30), (4, 1, 1, 200)],
    "top_paths": [
        (SEARCH, 2, 80, 1),
        (f"Social > {SEARCH} > Social > {SEARCH}", 1, 200, 1),
        ("Social > Email", 1, 100, 1 / 2),
        ("Email", 1, 40, 1),
        ("Direct > Email > Direct", 1, 30, 1),
    ],
    "weekly_trend": [
        (WEEK_1, "(unattributed)", 1, 10, 1 / 5),
        (WEEK_1, "Direct", 2 / 3, 20, 2 / 15),
        (WEEK_1, "Email", 5 / 6, 60, 1 / 6),
        (WEEK_1, SEARCH, 2, 80, 2 / 5),
        (WEEK_1, "Social", 1 / 2, 50, 1 / 10),
        (WEEK_2, "Email", 1, 40, 1 / 2),
        (WEEK_2, SEARCH, 1 / 2, 100, 1 / 4),
        (WEEK_2, "Social", 1 / 2, 100, 1 / 4),
    ],
    "first_and_repeat_orders": [
        ("(unattributed)", 1, 0),
        ("Direct", 2 / 3, 0),
        ("Email", 5 / 6, 1),
        (SEARCH, 5 / 2, 0),
        ("Social", 1, 0),
    ],
    "method_against_method": [  # first_touch, last_touch, linear
        ("(unattributed)", 1, 1, 1),
        ("Direct", 1, 1, 2 / 3),
        ("Display", 0, 0, 0),
        ("Email", 1, 2, 11 / 6),
        (SEARCH, 2, 3, 5 / 2),
        ("Social", 2, 0, 1),
    ],
    "direct_variants": [  # dropped, imputed, mice, recorded
        ("(unattributed)", 1, 1, 1, 1),
        ("Direct", 0, 2 / 3, 2 / 3, 2 / 3),
        ("Display", 0, 0, 0, 0),
        ("Email", 5 / 2, 11 / 6, 11 / 6, 11 / 6),
        (SEARCH, 5 / 2, 5 / 2, 5 / 2, 5 / 2),
        ("Social", 1, 1, 1, 1),
    ],
    "largest_order": [
        ("bob", 1, pd.Timestamp("2026-03-02 10:00"), "Social", 200, 0, 50),
        ("bob", 2, pd.Timestamp("2026-03-03 10:00"), SEARCH, 0, 0, 50),
        ("bob", 3, pd.Timestamp("2026-03-05 10:00"), "Social", 0, 0, 50),
        ("bob", 4, pd.Timestamp("2026-03-09 10:00"), SEARCH, 0, 200, 50),
    ],
}


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    start_time = pd.Timestamp("2025-12-31 10:00")
    rows = [
        (user, start_time + pd.Timedelta(days=day), *((step, None) if isinstance(step, str) else (None, step)))
        for user, steps in STEPS_BY_USER.items()
        for day, step in steps
    ]
    results = mta_duck.run(
        events=pd.DataFrame(rows, columns=["user_id", "timestamp", "channel", "revenue"]),
        spend=pd.DataFrame(SPEND.items(), columns=["channel", "spend"]),
        out=tmp_path_factory.mktemp("queries"),
        report=False,
        methods=["first_touch", "last_touch", "linear"],
        bootstrap=0,
    )
    with duckdb.connect(results.database, read_only=True) as connection:
        yield connection


def execute_query(connection, name, method="linear"):
    rows = connection.execute(QUERIES[name].replace("'consensus'", f"'{method}'")).fetchall()
    return [tuple(pytest.approx(cell) if isinstance(cell, float) else cell for cell in row) for row in rows]


@pytest.mark.parametrize("name", EXPECTED_ROWS)
def test_query_returns_the_expected_rows(connection, name):
    assert execute_query(connection, name) == EXPECTED_ROWS[name]


EXPECTED_PLANTED_ROWS = {
    "channels_that_pay": [
        ("Email", 100, 4, 3, 5, "yes", "calibrated to a lift test"),
        ("Video", 100, 1.5, 0.5, 2.5, "cannot tell", "the models give very different credit"),
        ("Display", 100, 0.5, 0.25, 0.75, "no", "the models differ from last touch in the same direction"),
        ("Brand", 100, 10, 9, 11, "not judged", "mostly follows other visits"),
        ("New", 100, 0.25, 0.125, 0.5, "not judged", "launched too recently"),
        ("Misspelt", 100, 0, 0, 0, "not judged", "no touches"),
    ],
    "last_touch_bias": [
        ("Brand", 0.5, 0.125, "not judged", "mostly follows other visits"),
        ("Display", 0.25, 0.125, "over-rated", "the models differ from last touch in the same direction"),
        ("Video", 0.125, 0.25, "cannot tell", "the models give very different credit"),
        ("Email", 0.125, 0.5, "under-rated", "calibrated to a lift test"),
    ],
    "next_test": [
        (1, "Brand", "mostly follows other visits", 5000, 0.5, 9000, 200),
        (2, "Video", "the models give very different credit", 800, 0.25, 1200, 28),
        (3, "New", "launched too recently", 300, None, None, None),
        (4, "Display", "the models differ from last touch in the same direction", 200, 0.125, 400, 28),
        (5, "Email", "calibrated to a lift test", 0, 0.125, 100, 28),
    ],
    "experiment_results": [("hawkes", 2, 2, 0.75), ("consensus", 2, 1, 2), ("last_touch", 2, 0, 6)],
}


@pytest.fixture
def planted_connection(connection):
    """A connection on which temporary tables, with the marts' own columns and planted rows, shadow the marts."""
    roas_ranges = {
        "Email": (4, 3, 5),
        "Video": (1.5, 0.5, 2.5),
        "Display": (0.5, 0.25, 0.75),
        "Brand": (10, 9, 11),
        "New": (0.25, 0.125, 0.5),
        "Misspelt": (0, 0, 0),
    }
    shares = {"Brand": (0.5, 0.125), "Display": (0.25, 0.125), "Video": (0.125, 0.25), "Email": (0.125, 0.5)}
    returns = pd.DataFrame.from_dict(roas_ranges, orient="index", columns=["roas", "roas_low", "roas_high"])
    gaps = pd.DataFrame.from_dict(shares, orient="index", columns=["last_touch_share", "share"])
    tables = {
        "mta_channel_evidence": build_evidence().reset_index(),
        "mta_experiment_results": build_experiment_results(),
        "mta_channel_returns": returns.reset_index(names="channel").assign(method="consensus", spend=100),
        "mta_last_touch_gaps": gaps.eval("gap = last_touch_share - share")
        .reset_index(names="channel")
        .assign(method="consensus"),
        "mta_diagnostics": pd.DataFrame({"check_name": ["expired_touches"]}),
    }
    with connection.cursor() as cursor:
        for name, rows in tables.items():
            cursor.register("planted_rows", rows)
            cursor.execute(f"create temporary table {name} as from mta.main.{name} limit 0")
            cursor.execute(f"insert into temp.{name} by name from planted_rows")
        yield cursor


@pytest.mark.parametrize("name", EXPECTED_PLANTED_ROWS)
def test_evidence_query_returns_the_expected_rows(planted_connection, name):
    assert execute_query(planted_connection, name, "consensus") == EXPECTED_PLANTED_ROWS[name]


def test_every_query_is_tested_and_starts_with_a_question_comment():
    assert QUERIES.keys() == {*EXPECTED_ROWS, *EXPECTED_PLANTED_ROWS}
    first_lines = {name: query.splitlines()[0] for name, query in QUERIES.items()}
    assert {name: line for name, line in first_lines.items() if not (line[:3] == "-- " and line[-1] == "?")} == {}

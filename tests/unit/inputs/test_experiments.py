from dataclasses import replace
from datetime import date

import pytest

from mta_duck.errors import InputError
from mta_duck.inputs.experiments import ExperimentRow, parse_experiments

# A test of 20 days, in data of 100 days.
ROW = ExperimentRow(
    "Email",
    date(2026, 2, 1),
    date(2026, 2, 20),
    incremental_conversions=50,
    standard_error=10,
    channel_id=1,
    first_date=date(2026, 1, 1),
    last_date=date(2026, 4, 10),
)
ROAS = {"incremental_conversions": None, "incremental_roas": 2, "standard_error": 0.5}
DATED_SPEND = {"channel_spend": 1000, "channel_spend_in_dates": 400, "has_spend_dates": True}
PATH_TABLE = {"first_date": None, "last_date": None}


def parse_row(**changes):
    return parse_experiments([replace(ROW, **changes)], "tests.csv", ["Email", "Video"])[0]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"unit": "conversions", "effect": 50, "credit_scale": 1, "spend_ratio": 1, "days_before_end": 49}),
        ({"incremental_conversions": -5}, {"effect": -5}),
        ({"standard_error": None, "low": 30.4, "high": 69.6}, {"standard_error": 10}),
        ({"standard_error": None, "low": 33.55, "high": 66.45, "confidence": 0.9}, {"standard_error": 10}),
        ({"standard_error": None, "low": 33.55, "high": 66.45, "confidence": 90}, {"standard_error": 10}),
        (DATED_SPEND | {"spend": 100}, {"credit_scale": 0.25, "spend_ratio": 2}),
        (DATED_SPEND | {"spend": 900}, {"credit_scale": 1}),
        (ROAS | DATED_SPEND, {"unit": "revenue", "effect": 800, "standard_error": 200, "credit_scale": 1}),
        (ROAS | {"channel_spend": 1000}, {"effect": 400, "credit_scale": 1}),
        ({"start_date": date(2026, 3, 23), "end_date": date(2026, 4, 11)}, {"credit_scale": 20 / 19}),
        (PATH_TABLE, {"credit_scale": 1, "has_known_scope": False}),
        (PATH_TABLE | DATED_SPEND, {"credit_scale": 0.4, "has_known_scope": True}),
        (PATH_TABLE | ROAS | {"channel_spend": 1000}, {"effect": 2000, "credit_scale": 1, "has_known_scope": True}),
    ],
)
def test_a_row_becomes_an_effect_with_a_standard_error_and_a_scope(changes, expected):
    test = parse_row(**changes)
    assert {name: getattr(test, name) for name in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"channel_id": None}, "no marketing channel of that name. Choose from: Email, Video"),
        ({"conversion_type": "lead"}, "no conversion_type 'lead'"),
        ({"start_date": date(2026, 3, 1)}, "start_date is after end_date"),
        ({"start_date": date(2026, 5, 1), "end_date": date(2026, 5, 9)}, "is outside the data, which runs from"),
        ({"start_date": date(2025, 12, 1)}, "is partly outside the data"),
        (PATH_TABLE | DATED_SPEND | {"channel_spend_in_dates": None}, "no spend in those dates"),
        ({"incremental_conversions": None}, "it has no result"),
        ({"incremental_revenue": 900}, "both incremental_conversions and incremental_revenue"),
        ({"standard_error": None, "low": 30}, "it has no uncertainty"),
        ({"standard_error": 0}, "standard_error is 0"),
        ({"low": 60, "high": 90}, "the result must lie between them"),
        ({"low": 50, "high": 50}, "low must be below high"),
        ({"low": 48, "high": 52}, "standard_error is 10, but low and high imply 1.02"),
        ({"low": 30, "high": 70, "confidence": 0.05}, "confidence is 0.05"),
        ({"spend": 0}, "spend is 0"),
        (ROAS, "incremental_roas needs the test's spend"),
    ],
)
def test_an_invalid_row_is_refused_by_its_number(changes, message):
    with pytest.raises(InputError, match=rf"^tests.csv, data row 2 \(Email, .*{message}"):
        parse_experiments([ROW, replace(ROW, **changes)], "tests.csv", ["Email", "Video"])

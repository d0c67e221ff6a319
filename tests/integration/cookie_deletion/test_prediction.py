import pandas as pd
import pytest

from mta_duck.errors import InputError
from mta_duck.studies.cookie_deletion import study
from tests.support import cookie_shop

SMALL_GRID = {"seeds": 2, "patterns": ["heavy"], "intensities": ["high"], "trees": 10}


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return study(
        cookie_shop.create_request(
            tmp_path_factory.mktemp("study"), cookie_shop.simulate_inputs(), rates=[0, 1], **SMALL_GRID
        )
    )


@pytest.fixture(scope="module")
def tables(findings):
    return {name.removeprefix("mta_study_cookie_"): table for name, table in findings.tables.items()}


def test_fragmentation_lowers_f1_and_rate_0_changes_nothing(tables):
    cells = tables["cells"]
    assert (cells.loc[cells["rate"] == 0, "change"] == 0).all()
    assert (cells.query("metric == 'auc'")["baseline"] > 0.85).all()
    assert (cells.query("metric == 'f1' and rate == 1")["change"] < -0.1).all()
    assert tables["importances"]["importance"].sum() == pytest.approx(100)


def test_anomalous_rows_are_counted(tables):
    counts = tables["diagnostics"].set_index("check")["count"]
    assert counts["buys_without_clicks"] == 1
    assert (
        counts["one_click_sessions"]
        == (cookie_shop.simulate_inputs()["clicks"]["session_id"].value_counts() == 1).sum()
    )


def test_charts_name_columns_that_exist(findings):
    for section in findings.sections:
        if chart := section.chart:
            data = section.table if chart.data is None else chart.data
            assert {chart.x, chart.y, chart.series, chart.low, chart.high} - {None} <= set(data.columns)


def test_a_period_without_buyers_is_rejected(tmp_path):
    inputs = cookie_shop.simulate_inputs(100)
    inputs["buys"] = inputs["buys"][inputs["buys"]["timestamp"] < cookie_shop.to_timestamp(3000 * 75)]
    with pytest.raises(InputError, match=r"test period .* 0 of 20 sessions buy"):
        study(cookie_shop.create_request(tmp_path, inputs, **SMALL_GRID))


def test_input_of_only_one_click_sessions_is_rejected(tmp_path):
    clicks = pd.DataFrame({"session_id": range(20), "timestamp": cookie_shop.to_timestamp(range(20)), "item_id": "a"})
    with pytest.raises(InputError, match="no session can be fragmented"):
        study(cookie_shop.create_request(tmp_path, {"clicks": clicks, "buys": clicks[::2]}, **SMALL_GRID))


@pytest.mark.parametrize(
    ("clicks", "shift", "expected"),
    [("clicks.txt", None, (15888, 3926, 257)), ("yoochoose-clicks-100k_*.txt", 7200, (83846, 21210, 1569))],
)
def test_the_yoochoose_samples(reference, tmp_path, clicks, shift, expected):
    directory = reference / "data" / "yoochoose"
    inputs = {"clicks": directory / clicks, "buys": directory / "buy.txt"}
    settings = SMALL_GRID | {"seeds": 1, "rates": [0.1], "click_clock_shift_seconds": shift}
    tables = study(cookie_shop.create_request(tmp_path, inputs, **settings)).tables
    summary = tables["mta_study_cookie_summary"].iloc[0]
    assert tuple(summary[["clicks", "sessions", "buying_sessions"]]) == expected
    assert 200 < summary["median_seconds_to_buy"] < 400
    assert tables["mta_study_cookie_baseline"].set_index("metric")["score"]["auc"] > 0.7

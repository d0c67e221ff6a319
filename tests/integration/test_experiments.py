"""Planted lift tests, through the whole pipeline."""

import numpy as np
import pandas as pd
import pytest

from mta_duck.simulate.worlds.registry import simulate_world
from tests.support.frames import assert_same_rows, build_path_table, get_credit, get_diagnostic_counts

EXPERIMENTS = """Platform,Start,End,Incremental orders,iROAS,SE,Lower,Upper,Confidence level,Cost
brand search,2026-01-01,2026-03-31,10,,0.1,,,,
Paid Social,2026-02-01,2026-02-28,,1.5,,1.49,1.51,90,400
Email,2026-01-01,2026-02-20,5,,1,,,,
Email,2026-02-10,2026-03-31,60,,1,,,,
Video,2026-01-01,2026-03-31,5000,,1,,,,
"""


@pytest.fixture(scope="module")
def events():
    events = simulate_world("intent", 12_000, 0, is_randomized=False).to_events()
    is_lost = (np.random.default_rng(0).random(len(events)) < 0.05) & (events["conversion"] == 0)
    return events.assign(channel=events["channel"].mask(is_lost, "unknown"))


@pytest.fixture(scope="module")
def results(attribute, events, tmp_path_factory):
    (file := tmp_path_factory.mktemp("inputs") / "tests.csv").write_text(EXPERIMENTS)
    spend = pd.DataFrame({"channel": "Paid Social", "date": pd.date_range("2026-01-01", "2026-03-31"), "spend": 50.0})
    methods = ["first_touch", "markov", "hawkes", "consensus"]
    return attribute(events=events, spend=spend, experiments=file, methods=methods, imputations=2, bootstrap=10)


def test_a_precise_test_sets_its_channel_in_every_variant(results):
    rows = results.attribution_variants.query("method == 'consensus' and channel == 'Brand Search'")
    assert rows["conversions"].tolist() == pytest.approx([10] * 4, rel=0.02)
    assert ((rows["share_high"] - rows["share_low"]) / rows["share"] < 0.1).all()
    assert get_credit(results, "hawkes")["Brand Search"] > 100
    evidence = results.channel_evidence.set_index("channel").loc["Brand Search"]
    assert evidence[["evidence", "verdict", "is_judgeable"]].tolist() == ["experiment", "over_rated", True]


def test_calibrated_credit_reconciles_in_every_table(results, events):
    amounts = ["conversions", "revenue"]
    totals = results.attribution_variants.groupby(["direct_variant", "method"])[amounts].sum()
    assert totals.to_numpy() == pytest.approx(np.tile(events[["conversion", "revenue"]].sum(), (16, 1)))
    expected = results.attribution.query("method == 'consensus'")[["channel", *amounts]]
    assert "(baseline)" in set(expected["channel"])
    for table in (results.attribution_daily, results.attribution_campaigns, results.touch_credits):
        assert_same_rows(
            table.query("method == 'consensus'").groupby("channel", as_index=False)[amounts].sum(), expected
        )


def test_a_regional_roas_test_is_compared_with_its_part_of_the_dated_credit(results):
    rows = results.experiment_results.query("channel == 'Paid Social'").set_index("method")
    touches = results.touch_credits.query("channel == 'Paid Social' and '2026-02-01' <= touched_at < '2026-03-01'")
    expected = touches.groupby("method")["revenue"].sum() * 400 / (28 * 50)
    assert set(rows.index) == {"first_touch", "markov", "hawkes", "consensus"}
    assert rows.loc["hawkes", ["unit", "measured"]].tolist() == ["revenue", 600]
    assert rows.loc["hawkes", "standard_error"] == pytest.approx(4 / 1.644854)
    assert rows["credited"][["first_touch", "hawkes"]].tolist() == pytest.approx(
        expected[["first_touch", "hawkes"]].tolist()
    )
    assert rows.loc["consensus", "credited"] == pytest.approx(expected["consensus"], rel=0.1)
    assert rows.loc["consensus", "credited"] == pytest.approx(600, rel=0.1)


def test_overlapping_contradictory_and_capped_tests_are_warned_of(results):
    warnings = results.diagnostics.query("check_name.str.startswith('experiment') and severity == 'warning'")
    assert warnings.set_index("check_name")["example"].to_dict() == {
        "experiments_overlap": "Email, 2026-01-01 to 2026-02-20",
        "experiments_contradict": "Email, 2026-01-01 to 2026-02-20",
        "experiment_capped": "Video, 2026-01-01 to 2026-03-31",
    }


def test_a_path_table_moves_removed_credit_to_the_baseline_and_reweighs_its_models(attribute):
    paths = build_path_table(("a > b", 400, 1600, 4000), ("a", 20, 1980, 200), ("b", 380, 1620, 3800))
    test = {"channel": "a", "start_date": "2026-01-01", "end_date": "2026-01-31", "incremental_conversions": 10}
    results = attribute(paths=paths, experiments=pd.DataFrame([test | {"standard_error": 0.01}]), methods=["consensus"])
    weights, credit = results.consensus_models.set_index("model"), get_credit(results, "consensus")
    assert weights["prior_weight"].to_dict() == {"first_touch": 0.5, "shapley": 0.5}
    assert weights.loc["shapley", "weight"] > 0.99
    assert credit["a"] == pytest.approx(10, abs=0.01)
    assert credit["b"] == pytest.approx(760, rel=0.03)
    assert credit["(baseline)"] == pytest.approx(790 - credit["b"], abs=0.01)
    assert results.attribution["revenue"].sum() == pytest.approx(8000)
    assert get_diagnostic_counts(results)["experiment_dates_ignored"] == 1


def test_the_command_refuses_a_test_outside_the_data(command, tmp_path):
    (tmp_path / "events.csv").write_text("user_id,timestamp,channel,conversion\n1,2026-03-01,a,0\n1,2026-03-09,b,1\n")
    (tmp_path / "tests.csv").write_text(
        "channel,start_date,end_date,incremental_conversions,standard_error\n"
        "a,2026-03-01,2026-03-09,1,1\nb,2025-03-01,2025-03-09,1,1\n"
    )
    code, _, error = command("run", "--events", "events.csv", "--experiments", "tests.csv")
    assert code == 2
    assert "tests.csv, data row 2 (b, 2025-03-01 to 2025-03-09): the test is outside the data" in error
    assert "2026-03-01 to 2026-03-09" in error


@pytest.mark.parametrize(
    ("column", "start", "message"),
    [
        ("incremental conversions (%)", "2026-03-01", "no column for incremental_conversions"),
        ("conversion lift", "2026-03-01", "no column for incremental_conversions"),
        ("incremental_conversions", "2026-03", "is not a date"),
    ],
)
def test_the_command_refuses_a_relative_lift_and_a_month(command, tmp_path, column, start, message):
    (tmp_path / "events.csv").write_text("user_id,timestamp,channel,conversion\n1,2026-03-01,a,0\n1,2026-03-09,b,1\n")
    (tmp_path / "tests.csv").write_text(f"channel,start_date,end_date,{column},se\na,{start},2026-03-09,12,1\n")
    code, _, error = command("run", "--events", "events.csv", "--experiments", "tests.csv")
    assert code == 2
    assert message in error

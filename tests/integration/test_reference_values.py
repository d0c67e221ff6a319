"""ChannelAttribution's demo data (Altomare and Loris) against independently computed values."""

import pandas as pd
import pytest

from mta_duck import Results
from tests.support.frames import assert_same_rows


@pytest.fixture(scope="module")
def data_csv(reference):
    return reference / "data/channelattribution/Data.csv"


def assert_matches(actual, expected, keys):
    merged = expected.merge(actual, on=keys, how="left", suffixes=("", "_actual"), validate="one_to_one")
    for column in expected.columns.difference(keys):
        assert merged[f"{column}_actual"].to_numpy() == pytest.approx(merged[column].to_numpy(), rel=1e-6), column


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_command_matches_rules_and_markov(command, reference, data_csv, order):
    methods = "first_touch,last_touch,linear,position_based,markov"
    code, output, _ = command("run", "--paths", data_csv, "--methods", methods, "--set", f"markov_order={order}")
    assert code == 0
    assert "19,785 conversions" in output
    results = Results("mta_output")
    assert_matches(results.attribution, pd.read_csv(reference / "reference/rules.csv"), ["method", "channel"])
    markov = (
        pd.read_csv(reference / "reference/markov.csv").query("markov_order == @order").drop(columns="markov_order")
    )
    assert_matches(results.attribution.query("method == 'markov'").merge(results.removal_effects), markov, ["channel"])
    assert results.transitions.groupby("from_state")["probability"].sum().to_numpy() == pytest.approx(1)


@pytest.mark.slow
def test_conversions_without_a_touch_change_no_channel(attribute, data_csv):
    paths = pd.read_csv(data_csv, sep=";")
    extended = pd.concat([paths, pd.DataFrame([["", 1000, 500.0, 0]], columns=paths.columns)])
    columns = ["method", "channel", "conversions", "revenue"]
    plain, more = (attribute(paths=table).attribution[columns] for table in (paths, extended))
    assert_same_rows(plain, more.query("channel != '(unattributed)'"))
    assert set(more.query("channel == '(unattributed)'")["conversions"]) == {1000}

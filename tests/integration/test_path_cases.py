"""Path tables with known answers."""

import numpy as np
import pandas as pd
import pytest

from mta_duck import InputError
from tests.support.frames import assert_same_rows, build_path_table, get_credit, get_diagnostic_counts

CYCLES = [("a>b", 3, 1), ("b>a", 1, 5), ("a", 2, 2), ("b", 1, 7)]
NAMES = ["eta", "beta", "1", "01", 'Café, "new"', "(start)", "(null)", "o'brien", "{{ x }}", "=1+1", "<script", "a\\b"]


def get_removal_effects(results, column="removal_effect"):
    return results.removal_effects.set_index("channel")[column].to_dict()


def test_removal_effects_with_cycles_and_value_equal_to_conversions(attribute):
    results = attribute(
        paths=build_path_table(*((*row, row[1]) for row in CYCLES)), methods=["markov", "markov_journey"]
    )
    assert get_removal_effects(results) == pytest.approx({"a": 5 / 9, "b": 37 / 49})
    assert get_removal_effects(results, "revenue_removal_effect") == pytest.approx(get_removal_effects(results))
    a, b = get_removal_effects(results)["a"], get_removal_effects(results)["b"]
    assert get_credit(results, "markov_journey") == pytest.approx({"a": 2 + 4 * a / (a + b), "b": 1 + 4 * b / (a + b)})


def test_the_notebooks_example(attribute, tmp_path):
    file = tmp_path / "journeys.csv"
    file.write_text("C1,C2,C3,Conversion\nC1,,,\nC2,C3,,\n")
    assert get_removal_effects(attribute(paths=file, methods=["markov"])) == pytest.approx(
        {"C1": 0.5, "C2": 1, "C3": 1}
    )


def test_self_loops(attribute):
    results = attribute(paths=build_path_table(("a>a>b", 1, 0), ("a>b>a", 0, 1)), methods=["markov"])
    transitions = results.transitions.set_index(["from_state", "to_state"])["probability"].to_dict()
    expected = {
        ("a", "a"): 1 / 4,
        ("a", "b"): 1 / 2,
        ("a", "(null)"): 1 / 4,
        ("b", "a"): 1 / 2,
        ("b", "(conversion)"): 1 / 2,
    }
    assert transitions == pytest.approx(expected | {("(start)", "a"): 1})
    assert get_removal_effects(results) == pytest.approx({"a": 1, "b": 1})


def test_names_with_special_characters_stay_distinct_and_unchanged(attribute):
    rows = [(f"{name} > {NAMES[index - 1]}", index + 1, 5) for index, name in enumerate(NAMES)]
    results = attribute(paths=build_path_table(*rows), markov_order=2)
    assert get_credit(results, "first_touch") == {name: index + 1 for index, name in enumerate(NAMES)}
    for _, rows_of_method in results.attribution.groupby("method"):
        assert sorted(rows_of_method["channel"]) == sorted(NAMES)
    assert set(results.paths["path"]) == {row[0] for row in rows}


def test_empty_paths_fractions_spellings_and_a_missing_value(attribute, tmp_path):
    file = tmp_path / "paths.csv"
    lines = [
        "path,total_conversions,total_conversion_value,total_null",
        ",5,50,0",
        "Mail,0.5,,1",
        " mail ||Ads,1.9,19,3",
        "Never,0,0,0",
    ]
    file.write_text("\n".join(lines))
    results = attribute(paths=file, path_separator="||", bootstrap=20)
    assert get_credit(results, "linear") == pytest.approx({"(unattributed)": 5, "mail": 1.45, "Ads": 0.95})
    assert results.attribution.groupby("method")[["conversions", "revenue"]].sum().to_numpy() == pytest.approx(
        np.tile([7.4, 69], (12, 1))
    )
    assert results.attribution.notna().all(axis=None)
    assert {"merged_spellings", "paths_without_journeys", "conversions_without_touch"} <= set(
        get_diagnostic_counts(results)
    )
    assert results.diagnostics["advice"].str.contains("empty", case=False).any()


def test_a_count_is_the_same_as_repeated_rows(attribute):
    counted = build_path_table(("a>b", 150, 0, 300.0), *((*row, 5.0) for row in CYCLES))
    repeated = build_path_table(*((*row, 5.0) for row in CYCLES), *[("a>b", 1, 0, 2.0)] * 150)
    assert_same_rows(*(attribute(paths=paths, bootstrap=20).attribution for paths in (counted, repeated)))


def test_only_converting_paths(attribute):
    results = attribute(paths=pd.DataFrame({"path": ["a>b", "a"], "total_conversions": [3, 1]}), bootstrap=20)
    assert get_credit(results, "markov") == pytest.approx({"a": 4 / 1.75, "b": 3 / 1.75})
    assert "shapley" not in set(results.attribution["method"])
    assert results.diagnostics["advice"].str.contains("shapley").any()


def test_no_conversions(attribute):
    results = attribute(paths=build_path_table(("a>b", 0, 4), ("a", 0, 1)), bootstrap=20, report=True)
    assert results.attribution["conversions"].sum() == 0
    assert "no_conversions" in get_diagnostic_counts(results)


@pytest.mark.parametrize(("path", "channel"), [("a", "a"), ("", "(unattributed)")])
def test_one_channel_or_none(attribute, path, channel):
    results = attribute(
        paths=build_path_table((path, 2, 5 if path else 0)), bootstrap=20, markov_order="auto", report=True
    )
    for method in set(results.attribution["method"]):
        assert get_credit(results, method) == pytest.approx({channel: 2})


def test_rare_conversions_and_a_channel_seen_once(attribute):
    rng = np.random.default_rng(0)
    rows = [(" > ".join(f"c{n}" for n in rng.integers(0, 300, rng.integers(1, 5))), 1, 249) for _ in range(1999)]
    results = attribute(paths=build_path_table(*rows, ("once > c1", 1, 0)), bootstrap=20)
    assert (results.attribution[["conversions", "share_low"]] >= 0).all(axis=None)
    assert results.attribution.groupby("method")["conversions"].sum().to_numpy() == pytest.approx(2000)
    assert get_credit(results, "markov")["once"] > 0


def test_adjusted_positions_and_an_excluded_channel(attribute):
    paths = build_path_table(("a>x>b>c>d", 10, 0), ("e>f", 8, 0), ("x", 1, 0))
    results = attribute(paths=paths, methods=["position_based"], position_weights=[3, 2, 5], exclude_channels=["X"])
    assert get_credit(results, "position_based") == pytest.approx(
        {"a": 3, "b": 1, "c": 1, "d": 5, "e": 3, "f": 5, "(unattributed)": 1}
    )


def test_auto_finds_a_planted_second_order(attribute):
    rates = {"a>b": 0.3, "b>b": 0.02, "b>a": 0.02, "a>a": 0.3}
    rows = [(f"{first}>{pair}", 1000 * rate, 1000 * (1 - rate)) for first in "ab" for pair, rate in rates.items()]
    rows += [(pair, 1000 * rate, 1000 * (1 - rate)) for pair, rate in rates.items()]
    results = attribute(paths=build_path_table(*rows), methods=["markov"], markov_order="auto")
    scores = results.model_choices.set_index("candidate")
    assert scores.loc["2", "held_out_log_loss"] < scores.loc["1", "held_out_log_loss"]
    assert results.run["markov_order"][0] == int(scores["is_chosen"].idxmax()) > 1


def test_a_reserved_name_is_refused(attribute):
    with pytest.raises(InputError, match=r"named \(baseline\)"):
        attribute(paths=build_path_table(("(baseline) > a", 1, 1)))

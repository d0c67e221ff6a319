"""The stability and ad simulation studies, and the cohort methods from a file to their tables."""

import pandas as pd
import pytest

import mta_duck
from mta_duck.errors import InputError
from mta_duck.studies import ad_simulation, stability
from mta_duck.studies.request import Request
from tests.support.ad_simulation import compute_misallocation


def run_study(module, directory, inputs, **settings):
    return module.run_study(Request(inputs, module.StudySettings.parse(settings), directory, directory))


def test_the_tables_of_a_run_match_the_reference(reference, tmp_path):
    paths = reference / "data/channelattribution/Data.csv"
    methods = ["probabilistic", "logistic", "shapley", "consensus"]
    results = mta_duck.run(paths=paths, methods=methods, out=tmp_path, report=False, bootstrap=20)
    expected = pd.read_csv(reference / "reference/probabilistic.csv", index_col="channel")
    credit = results.attribution.query("method == 'probabilistic'").set_index("channel").conversions
    actual = results.probabilistic_scores.set_index("channel").assign(conversions=credit).loc[expected.index]
    assert actual.to_numpy() == pytest.approx(expected[actual.columns].to_numpy(), abs=1e-6)

    expected = pd.read_csv(reference / "reference/logistic.csv", index_col="term")
    actual = results.logistic_coefficients.set_index("term").loc[expected.index, expected.columns]
    assert actual.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-6)

    choices = results.model_choices.set_index("candidate")
    assert list(choices.index[choices.is_chosen]) == [choices.held_out_log_loss.idxmin()]
    assert list(results.diagnostics.iloc[:, 0]).count("weak_signal") == 1
    assert len(results.channel_evidence) > 0
    assert results.channel_evidence.verdict.isna().all() and not results.channel_evidence.is_judgeable.any()
    assert (results.attribution.share_low < results.attribution.share_high).all()


@pytest.mark.slow
def test_the_ad_simulation_ranks_shapley_above_last_touch(tmp_path):
    settings = {"simulated_users": 3_000_000, "methods": ["shapley", "last_touch"], "bootstrap": 0}
    findings = run_study(ad_simulation, tmp_path, {}, **settings)
    errors = findings.tables["mta_study_ad_simulation_errors"].set_index("method").misallocated
    shares = findings.tables["mta_study_ad_simulation"].query("method == 'shapley'").sort_values("channel")
    assert errors["shapley"] == pytest.approx(compute_misallocation(shares.conversions.to_numpy()))
    assert errors["shapley"] < 0.08 < 0.18 < errors["last_touch"]
    assert f"shapley {errors['shapley']:.1%}" in findings.answer


def test_the_ad_simulation_takes_no_input(tmp_path):
    with pytest.raises(InputError, match="Leave out --paths"):
        run_study(ad_simulation, tmp_path, {"paths": "paths.csv"})


def test_stability_fills_its_grid_and_caps_the_sample_at_the_data(tmp_path):
    rows = [("a", 100, 4000), ("b", 500, 2000), ("a>b", 300, 1000), ("c", 20, 2000), ("c>b>d", 80, 400)]
    paths = pd.DataFrame(rows, columns=["path", "total_conversions", "total_null"])
    findings = run_study(stability, tmp_path, {"paths": paths}, samples=12, bags=50)
    grid = findings.tables["mta_study_stability"]
    assert grid.groupby("sample_size").size().to_dict() == {800: 10, 2500: 10}
    assert "at most 2,500 journeys" in findings.answer
    coefficient_sd = grid.groupby("sample_size").v_metric.mean()
    assert coefficient_sd[800] > 1.2 * coefficient_sd[2500]
    assert (grid.auc > 0.7).all()
    assert grid.constant_log_loss.to_numpy() == pytest.approx(0.3165, abs=0.015)  # the entropy of 1,000 in 10,400
    assert (grid.query("method == 'logistic'").log_loss < 0.3).all()

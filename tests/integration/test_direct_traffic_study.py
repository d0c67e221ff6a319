"""The direct traffic study through the pipeline."""

import pandas as pd
import pytest

from mta_duck.simulate import Shop
from mta_duck.simulate.tracking import simulate_events
from mta_duck.studies import direct_traffic
from mta_duck.studies.direct_traffic.ground_truth import SEPARATOR
from mta_duck.studies.direct_traffic.touches import build_ground_truth
from mta_duck.studies.request import Request


def build_request(inputs, directory, **settings):
    return Request(inputs, direct_traffic.StudySettings.parse(settings), directory, directory)


@pytest.mark.slow
def test_a_path_table_keeps_its_complete_journeys(tmp_path):
    rows = [("a > b", 2, 10, 0, "tv"), ("a", 0, 0, 0.5, "phone"), ("a > unknown", 5, 5, 5, "tv")]
    paths = pd.DataFrame(rows, columns=["path", "total_conversions", "total_conversion_value", "total_null", "device"])
    truth = build_ground_truth(build_request({"paths": paths}, tmp_path, covariates=["device"]))
    hidden = truth.to_inputs(truth.touches.values == truth.channels.index("b"))["paths"]
    assert hidden.to_numpy().tolist() == [["a", 0, 0.5, 0, "phone"], *[[f"a{SEPARATOR}(unknown)", 1, 0, 5, "tv"]] * 2]


@pytest.mark.slow
def test_study_on_events_recovers_masked_touches(tmp_path):
    events = simulate_events(Shop(blocker_share=0, lost_rate=0), 0, 15_000)[0].to_pandas()
    settings = {"methods": ["linear", "time_decay"], "covariates": ["landing_page"], "bootstrap": 0, "bags": 20}
    request = build_request({"events": events}, tmp_path, blocker_share=0.3, imputations=3, mice_cycles=2, **settings)
    findings = direct_traffic.run_study(request)

    errors = findings.tables["mta_study_direct_errors"].set_index(["direct_variant", "method"])["misallocated"]
    assert list(errors["imputed"].index) == ["linear", "time_decay"]
    assert (errors["imputed"] < errors["recorded"] / 4).all()
    touches = findings.tables["mta_study_direct_touches"]
    assert touches["recovered_touches"].sum() == pytest.approx(touches["hidden_touches"].sum())
    journeys = findings.tables["mta_study_direct_journeys"].set_index("figure")["value"]
    assert journeys["converting journeys"] == pytest.approx(events["conversion"].sum(), rel=0.1)
    assert "Table 7" in findings.sections[-1].heading
    for section in findings.sections:
        if chart := section.chart:
            assert {chart.x, chart.y, chart.series} <= {None, *(section.table if chart.data is None else chart.data)}

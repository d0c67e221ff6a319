"""`mta-duck study validation`, through the pipeline."""

from pathlib import Path

import pytest

from mta_duck.storage.results import Results


@pytest.mark.slow
def test_one_world_is_scored_before_and_after_its_lift_tests(command):
    settings = ["families=[intent]", "simulated_users=15000", "methods=[linear]", "bootstrap=20"]
    exit_code, stdout, _ = command("study", "validation", *(part for one in settings for part in ("--set", one)))
    assert exit_code == 0
    assert "Intent channels open to advice" in stdout
    assert "Misallocated credit by family" in Path("mta_output/report.html").read_text()

    results = Results("mta_output")
    errors = results.study_validation_scores.set_index("method")["misallocated"]
    assert set(errors.index) == {"linear", "last_touch", "hawkes", "consensus", "consensus with 3 tests"}
    assert errors["consensus with 3 tests"] < errors["consensus"] < errors["last_touch"]
    evidence = results.study_validation_evidence
    assert sorted(evidence.dropna(subset="standard_error")["test_priority"]) == [1, 2, 3]
    assert evidence.loc[evidence["is_intent"], "is_judgeable"].tolist() == [False] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--paths", "paths.csv"], "Leave out --paths"), (["--set", "families=[decai]"], "Choose from: control, decay")],
)
def test_an_input_or_an_unknown_family_is_refused(command, arguments, message):
    exit_code, _, stderr = command("study", "validation", *arguments)
    assert exit_code != 0
    assert message in " ".join(stderr.split())

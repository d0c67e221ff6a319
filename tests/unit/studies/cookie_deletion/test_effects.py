import numpy as np
import pandas as pd
import pytest

from mta_duck.studies.cookie_deletion import StudySettings, effects, grid


def test_full_grid_has_the_cell_count_of_lim_2021():
    assert len(set(grid.get_treatment_cells(StudySettings.parse({"grid": "full"})))) == 9 * 3 * 3 * 20


def simulate_cells(**overrides):
    """F1 falls by 30% of the rate, 5% more if heavy, 2% more if high, and 1% more with each seed."""
    settings = StudySettings.parse(overrides)
    treated, baseline = (
        pd.DataFrame(grid.get_treatment_cells(settings)),
        pd.DataFrame(grid.get_baseline_cells(settings)),
    )
    loss = treated.eval("0.3 * rate + 0.05 * (pattern == 'heavy') + 0.02 * (intensity == 'high') + 0.01 * seed")
    treated = treated.assign(**dict.fromkeys(effects.METRICS, (0.2 + treated["seed"] / 10) * (1 - loss)))
    baseline = baseline.assign(**dict.fromkeys(effects.METRICS, 0.2 + baseline["seed"] / 10))
    return effects.compute_changes(treated.assign(training_rows=1, threshold=0.5), baseline)


def test_the_regression_recovers_simulated_effects():
    fit = effects.fit_regression(simulate_cells(seeds=3)).query("metric == 'f1'").set_index("term")
    expected = {
        "intercept": 1,
        "rate": 30,
        "intensity_moderate": 0,
        "intensity_high": 2,
        "pattern_uniform": 0,
        "pattern_heavy": 5,
    }
    assert fit["coefficient"].to_dict() == pytest.approx(expected, abs=1e-9)


def test_intervals_count_seeds_and_not_cells():
    row = (
        effects.compute_effects(simulate_cells(seeds=3, rates=[0.2, 0.4]))
        .query("metric == 'f1' and effect == 'pattern'")
        .iloc[-1]
    )
    assert row["pattern"] == "heavy"
    assert row["change"] == pytest.approx(-(0.09 + 0.05 + 0.02 / 3 + 0.01))
    assert row["high"] - row["change"] == pytest.approx(4.302653 * 0.01 / np.sqrt(3))


@pytest.mark.filterwarnings("error")
def test_a_grid_of_one_cell_has_no_intervals():
    cells = simulate_cells(seeds=1, rates=[0.5], patterns=["heavy"], intensities=["low"])
    assert effects.compute_effects(cells)["low"].isna().all()
    assert effects.fit_regression(cells)["coefficient"].tolist() == pytest.approx([20] * 4)

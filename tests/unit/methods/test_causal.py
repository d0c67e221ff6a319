"""The input validation and diagnostics of the causal method."""

import numpy as np
import pytest

from mta_duck.config.settings import Settings
from mta_duck.domain.user_days import DayStates
from mta_duck.errors import InputError
from mta_duck.methods.causal import get_positivity_diagnostics, validate_impression_log
from mta_duck.stats.design import Trials


def test_click_log_is_detected_despite_a_few_untouched_conversions():
    with pytest.raises(InputError, match="look like clicks"):
        validate_impression_log(Trials(np.array([20.0, 80]), np.array([95000.0, 5000])), Settings.parse())
    with pytest.raises(InputError, match="ga4 format"):
        validate_impression_log(
            Trials(np.array([50.0, 50]), np.array([5000.0, 5000])), Settings.parse({"format": "ga4"})
        )


def test_positivity_names_the_state_that_always_has_an_ad():
    def build_states(control_days):
        columns = [1500, 1000 + control_days], [500, 1000], [30, 70], [20, 70]
        return DayStates(["new", "customer"], *np.array(columns, float))

    (actual,) = get_positivity_diagnostics(build_states(3))
    assert (actual.severity, actual.count, actual.example) == ("warning", 70, "customer: 3 of 1,003 days without an ad")
    assert not get_positivity_diagnostics(build_states(309))

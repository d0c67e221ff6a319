import sys

import pandas as pd
import pytest

from mta_duck.errors import InputError
from mta_duck.studies.cookie_deletion import study, validation
from tests.support import cookie_shop


@pytest.mark.parametrize(("lag", "early_buys", "shift"), [(7530, 0, 7200), (-3300, 90, -3600)])
def test_clock_offset_is_rejected_unless_shift_is_set(tmp_path, inputs, lag, early_buys, shift):
    summary = pd.Series({"median_seconds_to_buy": lag, "buys_before_first_click": early_buys, "buys": 100})
    with pytest.raises(InputError, match=f"click_clock_shift_seconds={shift} "):
        validation.validate_clocks(summary, inputs, cookie_shop.create_request(tmp_path, {}).settings)
    validation.validate_clocks(
        summary, inputs, cookie_shop.create_request(tmp_path, {}, click_clock_shift_seconds=0).settings
    )


@pytest.mark.parametrize("names", [[], ["clicks"], ["paths"], ["clicks", "buys", "events"]])
def test_other_inputs_are_rejected(tmp_path, names):
    with pytest.raises(InputError, match="Pass --clicks and --buys"):
        study(cookie_shop.create_request(tmp_path, dict.fromkeys(names, "unread.csv")))


def test_missing_catboost_raises_install_hint(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    with pytest.raises(InputError, match=r"^[^\n]*pip install catboost$"):
        study(cookie_shop.create_request(tmp_path, {"clicks": "unread.csv", "buys": "unread.csv"}))

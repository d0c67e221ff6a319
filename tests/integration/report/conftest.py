"""The pipeline runs that the report's tests share."""

import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.simulate import Shop, demo, write_shop
from tests.support.browser import browser, open_report
from tests.support.reports import SPECIAL_NAMES, USER_ID_PREFIX

__all__ = ["browser", "open_report"]


@pytest.fixture(scope="session")
def shop_output(tmp_path_factory):
    """The output directory of a run on the demo's inputs, with fewer methods, replicates and variants."""
    directory = tmp_path_factory.mktemp("shop")
    files = write_shop(Shop(), directory)
    mta_duck.run(
        events=files["events"],
        spend=files["spend"],
        out=directory / "out",
        settings=demo.SETTINGS,
        methods=["first_touch", "last_touch", "markov", "shapley", "hawkes", "consensus"],
        direct_variants=["recorded", "imputed"],
        imputations=3,
        bootstrap=50,
    )
    return directory / "out"


@pytest.fixture(scope="session")
def special_names_output(tmp_path_factory):
    """The output directory of a run on SPECIAL_NAMES, from two files of one name that have user ids in comments."""
    directory = tmp_path_factory.mktemp("special_names")
    rng = np.random.default_rng(0)
    user_count = 4000
    first_indices, last_indices = rng.integers(len(SPECIAL_NAMES), size=(2, user_count))
    names, user_ids = np.array(SPECIAL_NAMES), [f"{USER_ID_PREFIX}-{user}" for user in range(user_count)]
    start_times = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(20, size=user_count), unit="D")
    is_converting = rng.random(user_count) < np.where(first_indices < 2, 0.8, 0.05)
    touches = {
        "first": {"timestamp": start_times, "channel": names[first_indices], "conversion": 0},
        "last": {
            "timestamp": start_times + pd.Timedelta(hours=5),
            "channel": names[last_indices],
            "conversion": 1 * is_converting,
        },
    }
    for name, columns in touches.items():
        rows = pd.DataFrame({"user_id": user_ids, **columns})
        rows = rows.assign(campaign=rows["channel"], revenue=20 * rows["conversion"], remark="")
        (directory / name).mkdir()
        text = f"Exported for {USER_ID_PREFIX}-1\n{rows.to_csv(index=False)}# ask about {USER_ID_PREFIX}-2 before use\n"
        (directory / name / "events.csv").write_text(text, encoding="utf-8")
    mta_duck.run(
        events=str(directory / "*" / "events.csv"),
        spend=pd.DataFrame({"channel": [*SPECIAL_NAMES, "<i>unseen</i>"], "spend": 500.0}),
        out=directory / "out",
        methods=["last_touch", "shapley"],
        bootstrap=30,
    )
    return directory / "out"

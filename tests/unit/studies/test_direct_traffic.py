"""The steps of the direct traffic study that need no pipeline run."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.studies import direct_traffic
from mta_duck.studies.direct_traffic.description import describe_channels, describe_journeys
from mta_duck.studies.direct_traffic.flags import recover_flags
from tests.support.hidden_flags import ALGORITHM_3, to_ground_truth
from tests.support.hidden_traffic import CHANNELS, THESIS_BLOCKED_CHANNELS, load_thesis_users, simulate_users


def test_descriptive_tables_match_the_thesis(reference):
    truth = to_ground_truth(load_thesis_users(reference))
    settings = Settings.parse({"imputations": 2, "mice_cycles": 1, "bags": 50})
    expected = pd.read_csv(reference / "reference" / "probabilistic.csv").set_index("channel").loc[list(CHANNELS)]
    statistics = describe_journeys(truth).set_index("figure")["value"]
    assert list(statistics[["journeys", "converting journeys", "touches", "most touches"]]) == [
        88387,
        19785,
        378209,
        89,
    ]
    assert list(describe_channels(truth)["journeys"]) == list(expected["journeys"])

    results = recover_flags(truth, ALGORITHM_3, settings, np.random.default_rng(0))
    scores = results.estimates.query("model == 'probabilistic'")["original"]
    assert list(scores) == pytest.approx(list(expected["score_unseen_as_zero"]))
    assert list(results.users["missing_share"]) == pytest.approx(
        np.where(np.isin(CHANNELS, THESIS_BLOCKED_CHANNELS), 0.109, 0.01), abs=0.004
    )
    assert results.separate.set_index("channel")["share_with_direct"]["(unknown)"] == pytest.approx(1 / 13, abs=0.02)


def test_flags_are_skipped_where_every_journey_converts():
    users = simulate_users(200, 0)
    users.is_converting[:] = True
    assert recover_flags(to_ground_truth(users), ALGORITHM_3, Settings.parse(), np.random.default_rng(0)) is None


def test_blocked_channels_have_a_default_on_any_data_and_must_exist():
    def resolve_channels(channels, requested=()):
        return direct_traffic.resolve_blocked_channels(
            SimpleNamespace(channels=channels, direct_channels=["direct"]), requested
        )

    assert resolve_channels(CHANNELS) == list(THESIS_BLOCKED_CHANNELS)
    assert resolve_channels(("direct", "a", "b", "c", "d", "e")) == ["b", "c", "d"]
    assert resolve_channels(("direct", "a", "b")) == ["b"]
    assert resolve_channels(("a", "Email"), [" email"]) == ["Email"]
    with pytest.raises(InputError, match=r"blocked_channels names 'tv'.*a, b"):
        resolve_channels(("a", "b"), ["tv"])

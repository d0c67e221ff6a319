from dataclasses import replace

import numpy as np
import pytest

from mta_duck.planning.channel_flags import classify_channels
from mta_duck.simulate.worlds.registry import simulate_world
from tests.support.click_logs import build_profiles, simulate_decay_log


@pytest.mark.parametrize(
    ("name", "intent", "new"),
    [("decay", [], []), ("intent", ["Brand Search", "Retargeting", "Affiliates"], []), ("late_launch", [], ["Video"])],
)
def test_flags_match_the_world(name, intent, new):
    log = simulate_world(name, 20_000, 7, is_randomized=False)
    flags, names = classify_channels(build_profiles(log), 0), np.array(log.channel_names)
    assert names[flags.is_confounded].tolist() == intent
    assert names[flags.is_too_new].tolist() == new


def test_a_channel_that_rarely_opens_is_flagged_where_the_set_model_holds():
    log = simulate_world("shop", 20_000, 7, is_randomized=False)
    flags = classify_channels(build_profiles(log), 1)
    assert np.array(log.channel_names)[flags.follows_intent].tolist() == ["Retargeting"]


def test_a_label_of_orders_is_buyer_only():
    log = simulate_decay_log()
    is_label = np.append(log.channels[1:] < 0, False) & (log.users % 5 == 0) & (log.channels >= 0)
    labelled = replace(log, channels=np.where(is_label, 7, log.channels), channel_names=(*log.channel_names, "Code"))
    assert np.flatnonzero(classify_channels(build_profiles(labelled), 0).is_buyer_only).tolist() == [7]


def test_only_channels_that_follow_demand_are_redirected():
    log = simulate_world("latent_slow", 20_000, 7, is_randomized=False)
    shares = dict(zip(log.channel_names, classify_channels(build_profiles(log), 0).redirected_shares, strict=True))
    assert min(shares["Organic Search"], shares["Paid Search"]) > 0.3
    assert max(shares[name] for name in ("Direct", "Paid Social", "Display", "Video")) < 0.1

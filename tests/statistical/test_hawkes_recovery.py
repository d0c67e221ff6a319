from dataclasses import replace

import numpy as np
import pytest

from mta_duck.simulate.worlds.registry import simulate_world
from mta_duck.stats.hawkes.classes import MAX_CHANNEL_CLASSES, assign_classes
from mta_duck.stats.hawkes.effects import summarize_effects
from mta_duck.stats.hawkes.visits import UNKNOWN_CHANNEL
from mta_duck.stats.set_support import estimate_set_support
from tests.support.click_logs import (
    attribute_log,
    build_sample,
    build_visits,
    fit_decay_model,
    measure_misallocation,
    simulate_decay_log,
    sum_hawkes_credit,
)


def test_credit_matches_the_truth():
    log = simulate_decay_log()
    credit = sum_hawkes_credit(fit_decay_model(), build_visits(log), 7)[:-1]
    assert measure_misallocation(credit, log.true_conversions) < 0.05


def test_credit_matches_the_reference_implementation(reference, monkeypatch):
    monkeypatch.syspath_prepend(reference / "validation")
    from hawkes_reference import attribute_events

    log = simulate_decay_log()
    expected = attribute_events(log.to_events())[list(log.channel_names)].to_numpy()
    actual = sum_hawkes_credit(fit_decay_model(), build_visits(log), 7)[:-1]
    assert measure_misallocation(actual, expected) < 0.03


def test_effects_recover_planted_durations_and_targets():
    log, effects = simulate_decay_log(), summarize_effects(fit_decay_model())
    video, social, email = (log.channel_names.index(name) for name in ("Video", "Paid Social", "Email"))
    assert effects.median_days[[video, social, email]] == pytest.approx([8, 5, 1.5], rel=0.35)
    assert effects.triggered_visits[[video, social], 0] == pytest.approx([0.45, 0.25], rel=0.25)
    assert (effects.triggered_visits[[video, social], 1:] < 0.04).all()


def test_effects_end_with_the_data():
    effects = summarize_effects(replace(fit_decay_model(), end_day=0.5))
    assert np.nanmax(effects.p90_days) <= 0.5
    assert effects.triggered_visits.sum() < summarize_effects(fit_decay_model()).triggered_visits.sum() / 4


def test_null_world_gives_ads_few_orders():
    credit = attribute_log(simulate_world("null_in_market", 60_000, 7, is_randomized=False))
    assert credit[1:].sum() < 0.05 * credit.sum()


def test_unknown_touches_keep_their_root_credit():
    log = simulate_decay_log()
    is_unknown = np.random.default_rng(0).random(len(log.users)) < 0.15
    credit = attribute_log(log, is_unknown)
    assert credit[UNKNOWN_CHANNEL] / credit.sum() == pytest.approx(0.15, abs=0.04)
    assert measure_misallocation(credit[:-1], log.true_conversions) < 0.06


def test_rare_channels_are_pooled_and_credited():
    log = simulate_decay_log()
    ranks = np.random.default_rng(0).zipf(1.2, len(log.users)) % 1993
    channels = np.where(log.channels == 3, 7 + ranks, log.channels)
    log = replace(log, channels=channels, channel_names=tuple(map(str, range(2000))))
    assert assign_classes(build_sample(log)).max() <= MAX_CHANNEL_CLASSES + 1
    assert attribute_log(log)[7:].sum() == pytest.approx(log.true_conversions[3], rel=0.25)


@pytest.mark.parametrize(
    ("name", "expected"), [("control", 1), ("shop", 1), ("decay", 0), ("multiplicative", 0), ("null_in_market", 0)]
)
def test_set_support_identifies_the_generating_model(name, expected):
    sample = build_sample(simulate_world(name, 30_000, 7))
    assert estimate_set_support(sample, np.arange(sample.channel_count) > 0) == pytest.approx(expected, abs=0.15)

from dataclasses import replace

import numpy as np
import pytest

from mta_duck.simulate.worlds.channel_sets import SET_WORLDS, simulate_set_world
from mta_duck.simulate.worlds.click_log import ORDER
from mta_duck.simulate.worlds.latent_funnel import FUNNEL_WORLDS, simulate_funnel_world
from mta_duck.simulate.worlds.lift_tests import simulate_lift_test
from mta_duck.simulate.worlds.registry import FAMILIES, simulate_world
from tests.support.click_logs import simulate_decay_log


def replace_channel(world, name, **changes):
    return replace(world, channels={**world.channels, name: replace(world.channels[name], **changes)})


def count_orders(log):
    return (log.channels == ORDER).sum()


@pytest.mark.parametrize("name", FAMILIES)
def test_logs_are_sorted_and_seeded(name):
    log, repeated, other = (simulate_world(name, 500, seed) for seed in (1, 1, 2))
    assert log.to_events().equals(repeated.to_events())
    assert not log.to_events().equals(other.to_events())
    assert (np.diff(log.users * 100 + log.days) >= 0).all()
    assert log.true_conversions[0] == 0


@pytest.mark.parametrize("name", ["intent", "funnel", "null_navigation"])
def test_twins_share_a_log_and_differ_in_truth(name):
    log, twin = (simulate_world(family, 5000, 3) for family in (name, f"{name}_twin"))
    assert log.to_events().equals(twin.to_events())
    assert twin.true_conversions.sum() > log.true_conversions.sum()


def test_null_world_has_no_effect():
    assert not simulate_world("null_activity", 5000).true_conversions.any()


@pytest.mark.parametrize(
    ("simulate", "world", "name", "changes"),
    [
        (simulate_funnel_world, FUNNEL_WORLDS["latent_funnel"], "Paid Social", {"click_rate": 0}),
        (simulate_set_world, SET_WORLDS["shop"], "Email", {"effect": 0}),
    ],
)
def test_truth_matches_an_independent_run_without_the_channel(simulate, world, name, changes):
    world = replace(world, return_probability=0) if name == "Email" else world
    log = simulate(world, 100_000, np.random.default_rng(0))
    disabled = simulate(replace_channel(world, name, **changes), 100_000, np.random.default_rng(1))
    standard_error = np.sqrt(count_orders(log) + count_orders(disabled))
    expected = count_orders(log) - count_orders(disabled)
    assert log.true_conversions[log.channel_names.index(name)] == pytest.approx(expected, abs=3 * standard_error)


def test_lift_tests_are_unbiased():
    rng = np.random.default_rng(0)
    effects, errors = np.array([simulate_lift_test(simulate_decay_log(), 3, rng) for _ in range(100)]).T
    assert effects.mean() == pytest.approx(simulate_decay_log().true_conversions[3], abs=0.3 * errors[0])

"""A first order makes a user a customer, who then gets more email and has a higher baseline conversion rate."""

import numpy as np
import pandas as pd
import pytest

from tests.support.frames import DAY_ZERO, build_click, build_order, get_credit, get_time

CHANNELS = np.array(["email", "search", "social"])
REACH = np.array([[0.05, 0.4, 0.4], [0.7, 0.4, 0.4]])  # of new users, and of customers
HAZARDS, BASELINES = np.array([0.02, 0.15, 0.08]), np.array([0.05, 0.4])


def simulate_repeat_buyers(user_count, seed):
    """Return events, users and each cause's true share. A buyer may start another journey the next day."""
    rng = np.random.default_rng(seed)
    user_ids, is_customer = np.arange(user_count), (rng.random(user_count) < 0.1).astype(int)
    users = pd.DataFrame({"user_id": user_ids, "customer": is_customer})
    events, truth = [], np.zeros(1 + len(CHANNELS))
    for day in range(6):
        has_channel = rng.random((len(user_ids), len(CHANNELS))) < REACH[is_customer]
        hazards = np.column_stack([BASELINES[is_customer], has_channel * HAZARDS])
        converts = (rng.random(len(user_ids)) < -np.expm1(-hazards.sum(axis=1))) & (
            has_channel.any(axis=1) | (day == 0)
        )
        truth += (hazards / hazards.sum(axis=1, keepdims=True))[converts].sum(axis=0)
        rows, channels = np.nonzero(has_channel)
        clicks = {"user_id": user_ids[rows], "channel": CHANNELS[channels], "conversion": 0}
        events.append(pd.DataFrame(clicks).assign(timestamp=get_time(day)))
        user_ids = user_ids[converts]
        events.append(pd.DataFrame({"user_id": user_ids, "conversion": 1, "timestamp": get_time(day, hours=1)}))
        is_customer = np.ones(len(user_ids), int)
    return pd.concat(events), users, pd.Series(truth / truth.sum(), ["(baseline)", *CHANNELS])


@pytest.mark.slow
def test_journeys_after_an_order_have_a_customers_baseline(attribute):
    events, users, expected = simulate_repeat_buyers(100_000, seed=0)
    results = attribute(events=events, users=users, confounders=["customer"], methods=["shapley"])
    actual = pd.Series(get_credit(results, "shapley", "share"))
    print(pd.DataFrame({"actual": actual, "expected": expected}))
    assert actual.sub(expected, fill_value=0).abs().sum() / 2 < 0.04
    assert set(results.cohorts.confounder_values) == {
        '["0"]',
        '["1"]',
        '["0","earlier order"]',
        '["1","earlier order"]',
    }


@pytest.mark.slow
def test_an_event_confounder_comes_from_the_journeys_first_touch(attribute):
    events = [
        build_click("u", DAY_ZERO, "a", plan="free"),
        build_click("u", get_time(1), "b", plan="trial"),
        build_order("u", get_time(2), plan="paid"),
        build_click("u", get_time(3), "c", plan=None),
        build_click("u", get_time(50), "d", plan="lapsed"),
        build_click("v", DAY_ZERO, "e", plan="trial"),
        build_order("v", DAY_ZERO, plan="paid"),
        build_click("listed", DAY_ZERO, "f", plan="free"),
        build_order("listed", get_time(1)),
        build_click("listed", get_time(2), "g", plan="paid"),
    ]
    users = pd.DataFrame({"user_id": ["listed", "unexposed"], "plan": ["staff", "free"]})
    cohorts = attribute(events=pd.DataFrame(events), users=users, confounders=["plan"], methods=["linear"]).cohorts
    actual = cohorts.query("channel_count > 0").set_index("channels").confounder_values.str.strip('["]').to_dict()
    assert actual == {"a + b": "free", "c": "paid", "d": "lapsed", "e": "trial", "f": "staff", "g": "paid"}
    assert cohorts.journeys.sum() == pytest.approx(7)

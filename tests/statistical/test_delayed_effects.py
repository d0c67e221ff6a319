"""Impressions whose effects last 1 to 8 days, for users whose activity drives both their ads and their orders."""

import numpy as np
import pandas as pd
import pytest

from tests.support.frames import DAY_ZERO

CHANNELS = np.array(["video", "retargeting", "search", "display"])
DURATIONS = np.array([8, 4, 1, 1])  # days, the ad's own included
TOTAL_LIFTS = np.array([0.04, 0.04, 0.05, 0])
REACH = np.array([[0.06, 0.02, 0.03, 0.05], [0.06, 0.2, 0.03, 0.05]])  # of new users, and of customers
BASELINES = np.array([0.002, 0.012])


def simulate_campaign(user_count, day_count, seed):
    """Return events, users, and the cause of each order. The first order makes a user a customer."""
    rng = np.random.default_rng(seed)
    is_customer, activity = rng.random(user_count) < 0.2, rng.gamma(4, 1 / 4, user_count)
    users = pd.DataFrame({"user_id": np.arange(user_count), "customer": np.where(is_customer, "yes", "no")})
    has_ad, ads, orders = np.zeros((day_count, user_count, len(CHANNELS)), bool), [], []
    for day in range(day_count):
        has_ad[day] = rng.random(has_ad[day].shape) < REACH[is_customer.astype(int)] * activity[:, None]
        exposed, channels = np.nonzero(has_ad[day])
        ads.append(pd.DataFrame({"user_id": exposed, "day": day + 0.25, "channel": CHANNELS[channels]}))
        lags, channels = np.nonzero(np.arange(day + 1)[:, None] < DURATIONS)
        lifts = has_ad[day - lags, :, channels] * (TOTAL_LIFTS / DURATIONS)[channels, None]
        thresholds = np.cumsum([*lifts, BASELINES[is_customer.astype(int)] * activity], axis=0)
        causes = (rng.random(user_count) >= thresholds).sum(axis=0)
        buyers = np.flatnonzero(causes <= len(lags))
        cause_columns = {"cause": np.append(CHANNELS[channels], "(baseline)"), "lag": np.append(lags, 0)}
        orders.append(pd.DataFrame(cause_columns).iloc[causes[buyers]].assign(user_id=buyers, day=day + 0.75))
        is_customer[buyers] = True
    orders = pd.concat(orders, ignore_index=True)
    events = pd.concat([pd.concat(ads).assign(conversion=0), orders[["user_id", "day"]].assign(conversion=1)])
    events["timestamp"] = DAY_ZERO + pd.to_timedelta(events.pop("day").to_numpy(), unit="D")
    return events, users, orders


@pytest.fixture(scope="module")
def campaign(attribute):
    events, users, orders = simulate_campaign(40_000, 30, seed=100)
    settings = {"confounders": ["customer"], "session_gap_minutes": 0, "bootstrap": 50}
    return attribute(events=events, users=users, methods=["causal"], **settings), orders


@pytest.mark.slow
def test_causal_finds_each_channels_lift(campaign):
    results, orders = campaign
    actual, expected = results.attribution.set_index("channel"), orders.cause.value_counts()
    print((actual.conversions / expected).dropna().round(2).to_dict())
    assert actual.conversions[expected.index].to_numpy() == pytest.approx(expected.to_numpy(), rel=0.15)
    assert actual.share["display"] < 0.02
    assert (expected / expected.sum()).between(*actual.loc[expected.index, ["share_low", "share_high"]].T.values).all()
    assumptions = results.diagnostics.set_index("check_name").example["causal_assumptions"]
    assert assumptions.endswith("video 7, retargeting 3")


@pytest.mark.slow
def test_credit_goes_to_the_touches_within_each_duration(campaign):
    results, orders = campaign
    credits = results.touch_credits.query("channel in ('video', 'retargeting', 'search') and conversions > 0")
    lags = (credits.converted_at.dt.normalize() - credits.touched_at.dt.normalize()).dt.days
    actual = (lags * credits.conversions).groupby(credits.channel).sum() / credits.groupby("channel").conversions.sum()
    assert actual.to_dict() == pytest.approx(orders.groupby("cause").lag.mean()[actual.index].to_dict(), abs=0.4)

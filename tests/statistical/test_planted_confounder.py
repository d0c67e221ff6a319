"""A planted confounder: customers have higher retargeting exposure and a higher baseline conversion rate."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.errors import InputError
from mta_duck.storage.database import WORK_SCHEMA, open_database

START, DAY = pd.Timestamp("2026-03-01"), 86400
CHANNELS = np.array(["display", "retargeting", "search"])
REACH = np.array([[0.10, 0.02, 0.03], [0.10, 0.40, 0.03]])  # of new users, and of customers
LIFTS = np.array([0.01, 0.004, 0.05])
BASELINES = np.array([0.003, 0.03])


def simulate_campaign(users, days, scale, seed):
    """Return events, users and each cause's true share. Ads and baseline orders occur at any time of day."""
    rng = np.random.default_rng(seed)
    is_customer = (rng.random(users) < 0.25).astype(int)
    user, day, channel = np.nonzero(rng.random((users, days, 3)) < REACH[is_customer, None] * scale)
    exposed_at = day * DAY + rng.integers(DAY // 2 if days == 1 else DAY - 2, size=len(day))
    is_effective = rng.random(len(day)) < LIFTS[channel] * scale
    baseline_users, baseline_days = np.nonzero(rng.random((users, days)) < BASELINES[is_customer, None] * scale)
    baseline_order_at = baseline_days * DAY + rng.integers(DAY // 2 if days == 1 else 0, DAY, size=len(baseline_users))
    induced_order_at = rng.integers(
        np.maximum(exposed_at[is_effective] + 1, DAY // 2 if days == 1 else 0), (day[is_effective] + 1) * DAY
    )
    orders = pd.concat(
        [
            pd.DataFrame({"user_id": baseline_users, "second": baseline_order_at, "cause": "(baseline)"}),
            pd.DataFrame(
                {"user_id": user[is_effective], "second": induced_order_at, "cause": CHANNELS[channel[is_effective]]}
            ),
        ]
    )
    ads = pd.DataFrame({"user_id": user, "second": exposed_at, "channel": CHANNELS[channel], "conversion": 0})
    events = pd.concat([ads, orders.drop(columns="cause").assign(conversion=1, revenue=20.0)], ignore_index=True)
    events["timestamp"] = START + pd.to_timedelta(events.pop("second"), unit="s")
    listed_users = pd.DataFrame({"user_id": np.arange(users), "customer": np.where(is_customer, "yes", "no")})
    return events, listed_users, orders.cause.value_counts(normalize=True)


def run_attribution(out, events, methods, **options):
    options = {"confounders": ["customer"], "session_gap_minutes": 0} | options
    return mta_duck.run(events=events, out=out, report=False, methods=methods, **options)


def get_method_rows(results, method):
    return results.attribution.query("method == @method").set_index("channel")


def compute_misallocation(results, method, truth):
    """A rule has no baseline, so its unattributed conversions are counted as the baseline."""
    actual = get_method_rows(results, method).share.rename({"(unattributed)": "(baseline)"}).groupby("channel").sum()
    return actual.sub(truth, fill_value=0).abs().sum() / 2


def assert_recovers(results, method, truth):
    actual = get_method_rows(results, method).loc[truth.index]
    print({name: f"{compute_misallocation(results, name, truth):.1%} misallocated" for name in (method, "last_touch")})
    assert compute_misallocation(results, method, truth) < 0.03
    assert ((actual.share_low <= truth) & (truth <= actual.share_high)).all()
    assert (actual.share_high - actual.share_low < 0.1).all()
    assert compute_misallocation(results, "last_touch", truth) > 0.25
    assert get_method_rows(results, "last_touch").share["retargeting"] > 4 * truth["retargeting"]


@pytest.fixture(scope="module")
def month_run(tmp_path_factory):
    events, users, truth = simulate_campaign(25_000, 30, 1, seed=0)
    return (
        run_attribution(tmp_path_factory.mktemp("month"), events, ["causal", "last_touch"], users=users),
        events,
        truth,
    )


def test_shapley_recovers_the_planted_baseline_and_lifts(tmp_path):
    events, users, truth = simulate_campaign(200_000, 1, 2, seed=0)
    assert_recovers(run_attribution(tmp_path, events, ["shapley", "last_touch"], users=users), "shapley", truth)


def test_causal_recovers_the_planted_baseline_and_lifts(month_run):
    results, _, truth = month_run
    assert_recovers(results, "causal", truth)
    assert "causal_assumptions" in set(results.diagnostics.iloc[:, 0])


def test_causal_credit_sums_in_every_table(month_run):
    results, events, _ = month_run
    totals = get_method_rows(results, "causal")[["conversions", "revenue"]]
    assert totals.sum().to_list() == pytest.approx([events.conversion.sum(), events.revenue.sum()])
    for table in (results.attribution_daily, results.touch_credits):
        credit = table.query("method == 'causal'")
        assert credit.conversions.min() >= 0
        actual = credit.groupby("channel")[["conversions", "revenue"]].sum().reindex(totals.index, fill_value=0)
        assert actual.to_numpy() == pytest.approx(totals.to_numpy())


def enumerate_user_days(events, listed_users, first, last):
    """Yield for each user day its state (ad level, last order, period), whether it converts, and its ads' states."""
    events = events.assign(day=(events.timestamp - START).dt.days)
    for user in set(events.user_id) | set(listed_users):
        user_events = events[events.user_id == user]
        ads = user_events[user_events.channel.isin(CHANNELS)]
        ads, ad_days = set(zip(ads.day, ads.channel, strict=True)), set(ads.day)
        orders = set(user_events[user_events.conversion == 1].day)
        entry = 0 if user in listed_users else user_events.day.min() + (user_events.day.min() not in ad_days)
        for day in range(max(first, entry), last + 1):
            order_age = min((day - order_day for order_day in orders if order_day < day), default=None)
            ad_states = [
                (
                    channel,
                    day - ad_day,
                    any(order_day < ad_day for order_day in orders),
                    any((later_day, channel) in ads for later_day in range(ad_day + 1, day + 1)),
                    any(ad_day <= order_day < day for order_day in orders),
                )
                for ad_day, channel in ads
                if 0 <= day - ad_day <= 14
            ]
            yield (
                round(4 * math.log2(1 + sum(ad_day <= day for ad_day, _ in ads))),
                "never" if order_age is None else "this week" if order_age <= 7 else "earlier",
                math.isqrt(day),
                day in orders,
                ad_states,
            )


def test_day_cells_match_enumeration_of_user_days(tmp_path):
    events, users, _ = simulate_campaign(300, 40, 1, seed=1)
    orders = events[events.conversion == 1]
    last_orders = orders.groupby(["user_id", orders.timestamp.dt.date], as_index=False).agg(at=("timestamp", "max"))
    receipts = last_orders[["user_id"]].assign(timestamp=last_orders["at"] + pd.Timedelta("1ms"), channel="receipt")
    visits = events.sample(200, random_state=0)[["user_id", "timestamp"]].assign(channel="direct")
    events = pd.concat([events, receipts, visits]).fillna({"conversion": 0})
    window = {"start_date": "2026-03-12", "end_date": "2026-04-05", "confounders": []}
    results = run_attribution(tmp_path, events, ["causal"], users=users[:150], **window)

    with open_database(results.database) as connection:
        connection.execute(f"use {WORK_SCHEMA}")
        day_cells, ad_cells, converting_ads = (
            connection.sql(query).fetchall()
            for query in (
                "select ad_level, last_order, period_number, days, converting_count from mta_day_cells",
                "select channel, lag_days, has_earlier_order, is_superseded, is_after_order, days from mta_ad_cells"
                " join mta_channels using (channel_id)",
                "select channel, lag_days from mta_converting_days join mta_channels using (channel_id)",
            )
        )
    days = pd.DataFrame(enumerate_user_days(events, range(150), 11, 35))
    assert sorted(day_cells) == list(
        days.groupby([0, 1, 2])[3].agg(["size", "sum"]).reset_index().itertuples(index=False)
    )
    assert {row[:-1]: row[-1] for row in ad_cells} == Counter(days[4].explode().dropna())
    assert Counter(converting_ads) == Counter(state[:2] for state in days[days[3]][4].explode().dropna())
    credit = results.attribution_variants.query("channel in ('direct', 'receipt')")
    assert credit.conversions.sum() == 0
    assert "receipt" in set(results.diagnostics.example)


def test_click_log_raises_input_error(tmp_path):
    events, _, _ = simulate_campaign(2000, 10, 1, seed=0)
    clicks = events.assign(channel=events.channel.fillna("search"))
    with pytest.raises(InputError, match="look like clicks: 100%"):
        run_attribution(tmp_path, clicks, ["causal"], confounders=[])

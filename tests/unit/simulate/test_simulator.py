from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mta_duck.simulate import Shop, write_shop
from mta_duck.simulate.tracking import simulate_events


def test_output_is_determined_by_the_seed():
    events, same_seed_events, other_seed_events = (simulate_events(Shop(seed=seed), 0, 500)[0] for seed in (1, 1, 2))
    assert events.equals(same_seed_events)
    assert not events.equals(other_seed_events)


def test_conversion_rates_match_the_channel_effects():
    shop = Shop(mean_touches=1, return_rate=0, base_rates=(0, 0), day_count=3000)
    events = simulate_events(shop, 0, 150_000)[0].to_pandas()
    users = events.groupby("user_id").agg(channel=("true_channel", "first"), is_converting=("conversion", "any"))
    rates = users.groupby("channel")["is_converting"].agg(["mean", "size"])
    for channel in shop.channels:
        rate, user_count = rates.loc[channel.name]
        assert rate == pytest.approx(channel.effect, abs=4 * np.sqrt(channel.effect / user_count))


def test_return_visits_precede_orders_and_do_not_change_the_conversion_rate():
    shop = Shop(return_rate=0, day_count=3000, return_visit_rate=0.6, intent_share=0.5)
    events, plain_events = (
        simulate_events(one, 0, 50_000)[0].to_pandas() for one in (shop, replace(shop, return_visit_rate=0))
    )
    previous_channels = events.groupby("user_id")["true_channel"].shift()
    assert events["conversion"].sum() == pytest.approx(plain_events["conversion"].sum(), rel=0.01)
    assert (previous_channels[events["conversion"]] == "Brand Search").mean() == pytest.approx(0.3, abs=0.03)
    assert previous_channels[events["true_channel"] == "Brand Search"].notna().all()


def test_ids_are_unique_across_batches_and_spend_includes_untracked_clicks(tmp_path, monkeypatch):
    monkeypatch.setattr("mta_duck.simulate.files.USERS_PER_BATCH", 1000)
    shop = Shop(user_count=3500, channel_count=25)
    events, users, spend = (pd.read_parquet(file) for file in write_shop(shop, tmp_path).values())
    assert events["user_id"].nunique() == users["user_id"].nunique() == len(users) == 3500
    assert events["conversion_id"].dropna().is_unique
    assert events["channel"].nunique() == 25
    paid_social = next(channel for channel in shop.channels if channel.name == "Paid Social")
    billed_clicks = spend.query("channel == 'Paid Social'")["spend"].sum() / paid_social.cost_per_click
    tracked_clicks = (events["channel"] == "Paid Social").sum()
    assert tracked_clicks / billed_clicks == pytest.approx(1 - 0.18 * 0.85 - 0.82 * 0.02, abs=0.04)

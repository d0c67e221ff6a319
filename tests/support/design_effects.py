"""Runs the SQL of the design effects model on a frame of journeys, without dbt."""

from pathlib import Path

import duckdb
import jinja2
import numpy as np
import pandas as pd

MODEL_PATH = next((Path(__file__).parents[2] / "models").rglob("*design_effects.sql"))


def query_design_effects(journeys, channel_count=4):
    """Return (2, channels) share and amount effects. `journeys` has `user`, `orders` and the channel bitmask `set`."""
    converting_journeys = journeys[journeys.orders > 0]
    journey_ids, channel_ids = np.nonzero(converting_journeys.set.to_numpy()[:, None] >> np.arange(channel_count) & 1)
    refs = {
        "mta_credited_orders": {
            "journey_id": np.arange(len(converting_journeys)),
            "user_key": converting_journeys.user.to_numpy(),
        },
        "mta_converting_touches": {
            "journey_id": journey_ids,
            "channel_id": channel_ids,
            "conversions": converting_journeys.orders.to_numpy(float)[journey_ids],
        },
    }
    sql = jinja2.Template(MODEL_PATH.read_text()).render(
        ref=lambda package, name: name, has_events=lambda: True, get_run_config=lambda: {"settings": {"bootstrap": 1}}
    )
    with duckdb.connect(config={"threads": 1}) as connection:
        for name, columns in refs.items():
            connection.register(name, pd.DataFrame(columns))
        return connection.sql(sql).order("channel_id").df()[["share_effect", "amount_effect"]].to_numpy().T

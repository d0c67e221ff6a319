"""Simulated inputs with the values that DuckDB and Spark could process differently."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mta_duck.simulate import Shop, write_shop

CHANNEL_NAMES = {
    "Partner 11": "O'Brien's \"deals\"",
    "Partner 12": "back\\slash\\n\\",
    "Partner 13": "${env:HOME} {{ 7 * 6 }} %s",
    "Partner 14": "a > b; drop table x; --",
    "Partner 15": "Größe 😀 日本",
    "Partner 16": "`tick` /* open",
    "Partner 17": "NULL",
    "Partner 18": "two\nlines",
    "Partner 19": "\u00a0 EMAIL\t",
    "Partner 20": "(not set)",
    "Partner 21": "",
    "Partner 22": "GRÖßE 😀 日本",
}
CHANNEL_COLUMN = "Channel `of` ${touch}, 'raw'"
SPARK_HASH_COLLISION = ("u43121", "u122874")


def generate_colliding_ids(count: int) -> list[str]:
    """Dated counters, of which a tenth collide under DuckDB's hash(), and one pair that collides under Spark's."""
    return [*SPARK_HASH_COLLISION, *(f"202603{1 + index % 12:02}-{index // 12:07}" for index in range(count - 2))]


def write_inputs(directory: Path) -> dict[str, Path]:
    """Write partitioned events, users, and spend as CSV, and return the path of each input."""
    files = write_shop(Shop(user_count=2500, channel_count=76, base_rates=(0.08, 0.2), day_count=60), directory)
    events, users = pd.read_parquet(files["events"]), pd.read_parquet(files["users"])
    ids_by_frequency = pd.concat([events["user_id"], users["user_id"]]).value_counts().index
    user_ids = dict(zip(ids_by_frequency, generate_colliding_ids(len(ids_by_frequency)), strict=True))
    events["user_id"] = events["user_id"].map(user_ids)
    users.assign(user_id=users["user_id"].map(user_ids)).to_parquet(files["users"], index=False)
    rng = np.random.default_rng(0)

    def draw_mask(probability):
        return rng.random(len(events)) < probability

    events["channel"] = events["channel"].replace(CHANNEL_NAMES)
    # The method `causal` requires many orders on days without a touch.
    events.loc[events["conversion"] & draw_mask(0.7), "timestamp"] += pd.Timedelta(days=2)
    # Half of the users have timestamps truncated to the day, so that touches tie with each other and with orders.
    is_truncated = events["user_id"].str[-1].isin(list("02468"))
    events.loc[is_truncated, "timestamp"] = events["timestamp"].dt.floor("D")
    events.loc[draw_mask(0.01), "user_id"] = None
    events.loc[draw_mask(0.01), "user_id"] += " "
    events.loc[draw_mask(0.05), "device"] = None
    events.loc[events["conversion"] & draw_mask(0.03), "revenue"] *= -1
    orders = events[events["conversion"]]
    repeated_orders = orders.sample(frac=0.1, random_state=1)
    further_orders = orders.sample(frac=0.2, random_state=2).assign(conversion_id=None, revenue=12.5)
    further_orders["timestamp"] += pd.Timedelta(hours=5)
    events = pd.concat([events, repeated_orders, further_orders]).rename(columns={"channel": CHANNEL_COLUMN})

    events_directory = directory / "events [all]"
    for part in range(2):
        (events_directory / f"part={part}").mkdir(parents=True)
        events.iloc[part::2].to_parquet(events_directory / f"part={part}" / "rows.parquet", index=False)
    pd.read_parquet(files["spend"]).replace(CHANNEL_NAMES).query("channel != ''").to_csv(
        directory / "spend.csv", index=False
    )
    return {"events": events_directory, "users": files["users"], "spend": directory / "spend.csv"}


def build_raw_inputs() -> tuple[pa.Table, pa.Table]:
    """Return events with sources, logins and session ids, and conversions in local time around a DST transition."""
    rng, row_count = np.random.default_rng(0), 1500

    def draw_values(*values):
        return pa.array(values).take(rng.integers(0, len(values), row_count))

    def draw_timestamps(start, seconds, count):
        return np.datetime64(start, "us") + rng.integers(0, seconds, count).astype("timedelta64[s]")

    shop_url = "https://www.shop.example/"
    queries = ["?utm_source=news%20letter&utm_medium=e-mail", "?utm_source=a+b%zz&utm_medium=cpc", "a?gclid=1#top"]
    referrers = ["https://www.google.de/", "https://paypal.com/pay", "android-app://com.google.android.gm", shop_url]
    events = {
        "user_id": rng.integers(0, 300, row_count),
        "login_id": draw_values(*[None] * 200, *(f"login {number}" for number in range(40)), "guest"),
        "timestamp": pa.array(draw_timestamps("2026-10-30", 5 * 86400, row_count)).cast(pa.timestamp("us", "UTC")),
        "source": draw_values(None, None, None, "Facebook", "bing", "(direct)", "(not set)"),
        "medium": draw_values(None, None, None, "cpc", "organic", "banner"),
        "referrer": draw_values(None, None, *referrers),
        "landing_page": draw_values(None, shop_url, shop_url, *(shop_url + query for query in queries)),
        "session_id": draw_values(None, "a", "b"),
        "sequence": rng.permutation(row_count),
    }
    conversions = {"user_id": rng.integers(0, 320, 150), "timestamp": draw_timestamps("2026-11-01", 6 * 3600, 150)}
    return pa.table(events), pa.table(conversions | {"revenue": rng.random(150)})

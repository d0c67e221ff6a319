"""The inputs and settings of the demo."""

import datetime
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mta_duck.simulate.files import write_shop
from mta_duck.simulate.shop import INTENT_CHANNEL, Shop
from mta_duck.simulate.worlds.lift_tests import draw_lift_estimate

SETTINGS = {"direct_landing_pages": ["/", "/account"]}
SHOP = Shop(return_visit_rate=0.5, intent_share=0.5)
TEST_START_DATE, TEST_END_DATE = datetime.date(2026, 4, 20), datetime.date(2026, 6, 14)
INCREMENTAL_SHARE = 0.1  # of the orders after a visit through INTENT_CHANNEL; the other buyers would come directly

_COUNT_ORDERS_SQL = """
    select count(*) from (
        select timestamp, conversion, lag(channel) over (partition by user_id order by timestamp) as previous_channel
        from read_parquet($file, hive_partitioning = false)
    )
    where conversion and previous_channel = $channel and cast(timestamp as date) between $start_date and $end_date
"""


def write_inputs(directory: Path) -> dict[str, str]:
    """Write SHOP to `directory`, and return the paths of its events, spend and experiments by input name."""
    files = write_shop(SHOP, directory) | {"experiments": directory / "experiments.parquet"}
    pq.write_table(_simulate_experiment(files["events"]), files["experiments"])
    return {name: str(files[name]) for name in ("events", "spend", "experiments")}


def _simulate_experiment(events: Path) -> pa.Table:
    """Return a holdout test of INTENT_CHANNEL."""
    scope = {"channel": INTENT_CHANNEL.name, "start_date": TEST_START_DATE, "end_date": TEST_END_DATE}
    with duckdb.connect() as connection:
        [(order_count,)] = connection.execute(_COUNT_ORDERS_SQL, scope | {"file": str(events)}).fetchall()
    effect, error = draw_lift_estimate(order_count, INCREMENTAL_SHARE * order_count, np.random.default_rng(SHOP.seed))
    return pa.Table.from_pylist([scope | {"incremental_conversions": round(effect), "standard_error": round(error)}])

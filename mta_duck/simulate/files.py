"""Write a simulated shop as Parquet files, in batches of users, so that the events need not fit in memory."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mta_duck.simulate.shop import Shop
from mta_duck.simulate.tracking import simulate_events

USERS_PER_BATCH = 250_000
ROW_GROUP_SIZE = 122_880  # DuckDB's default


def write_events(shop: Shop, file: Path, with_truth: bool = False) -> None:
    """Write the events of `shop`. `with_truth` keeps the column `true_channel`, the channel before tracking loss."""
    batches = (events if with_truth else events.drop_columns("true_channel") for events, _ in simulate_batches(shop))
    write_batches(batches, file)


def write_shop(shop: Shop, directory: Path) -> dict[str, Path]:
    """Write events.parquet, users.parquet and spend.parquet to `directory`, and return their paths by input name."""
    files = {name: directory / f"{name}.parquet" for name in ("events", "users", "spend")}
    user_tables, click_tables = [], []

    def iterate_events() -> Iterator[pa.Table]:
        for events, users in simulate_batches(shop):
            user_tables.append(users)
            click_tables.append(_count_daily_clicks(events))
            yield events.drop_columns("true_channel")

    write_batches(iterate_events(), files["events"])
    pq.write_table(pa.concat_tables(user_tables), files["users"])
    pq.write_table(_compute_spend(shop, pa.concat_tables(click_tables)), files["spend"])
    return files


def simulate_batches(shop: Shop) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Yield the events and the users of each batch of USERS_PER_BATCH users."""
    for first_user_index in range(0, shop.user_count, USERS_PER_BATCH):
        yield simulate_events(shop, first_user_index, min(USERS_PER_BATCH, shop.user_count - first_user_index))


def write_batches(batches: Iterator[pa.Table], file: Path) -> None:
    """Write `batches`, which share a schema, to one Parquet file."""
    first_batch = next(batches)
    with pq.ParquetWriter(file, first_batch.schema) as writer:
        writer.write_table(first_batch, ROW_GROUP_SIZE)
        for batch in batches:
            writer.write_table(batch, ROW_GROUP_SIZE)


def _count_daily_clicks(events: pa.Table) -> pa.Table:
    """Count by `true_channel`, because ad platforms bill every click, tracked or not."""
    clicks = pa.table({"date": events["timestamp"].cast(pa.date32()), "channel": events["true_channel"]}).drop_null()
    return clicks.group_by(["date", "channel"]).aggregate([([], "count_all")])


def _compute_spend(shop: Shop, click_counts: pa.Table) -> pa.Table:
    daily_clicks = click_counts.group_by(["date", "channel"]).aggregate([("count_all", "sum")])
    channel_names = pa.array([channel.name for channel in shop.channels])
    channel_indices = pc.index_in(daily_clicks["channel"], channel_names).to_numpy()
    costs_per_click = shop.get_channel_values("cost_per_click")[channel_indices]
    spend = (daily_clicks["count_all_sum"].to_numpy() * costs_per_click).round(2)
    table = daily_clicks.select(["date", "channel"]).append_column("spend", pa.array(spend))
    return table.filter(spend > 0).sort_by([("date", "ascending"), ("channel", "ascending")])

"""Select the Markov order, before SQL counts the transitions at that order."""

import numpy as np
import pyarrow as pa

from mta_duck.config import limits
from mta_duck.config.run_config import RunConfig
from mta_duck.errors import InputError
from mta_duck.stats.markov_order import score_orders
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import build_table
from mta_duck.warehouse.partitions import PartitionedTable
from mta_duck.warehouse.run import read_channel_names, read_draws

SCHEMA = pa.schema([("markov_order", pa.int32()), ("held_out_log_loss", pa.float64()), ("is_chosen", pa.bool_())])


@declare_step(SCHEMA)
def choose_markov_order(config: RunConfig, channels: Table, partitions: Table, paths: Table) -> pa.Table:
    settings = config.settings
    if settings.markov_order == 1:
        return _build_fixed_order(1)
    base = len(read_channel_names(channels))
    max_order = max(order for order in range(1, 7) if base**order < 2**63)
    if settings.markov_order != "auto":
        if settings.markov_order > max_order:
            raise InputError(f"The setting markov_order can be at most {max_order} with {base - 1:,} channels.")
        return _build_fixed_order(settings.markov_order)

    draw = read_draws(partitions)[0]
    table = PartitionedTable(
        paths.read(
            "draw_partition",
            "path_id",
            "completion_number",
            "channel_ids",
            "converting_count",
            "non_converting_count",
            draw_partition=draw.partitions,
        )
    )
    rows = table.get_rows(draw.partitions)
    rows = rows[table.take_lists("channel_ids", rows).lengths > 0]
    if len(rows) == 0:
        return _build_fixed_order(1)
    touches = table.take_lists("channel_ids", rows)
    converting_count = table.take_floats("converting_count", rows)
    non_converting_count = table.take_floats("non_converting_count", rows)
    # The state count is at most the number of channel windows, and at most the number of touches.
    while max_order > 1 and min(base**max_order, len(touches.values)) > limits.get_max_markov_states(base):
        max_order -= 1
    scores = score_orders(
        touches, converting_count, non_converting_count, max_order, np.random.default_rng(settings.seed)
    )
    orders = np.arange(1, max_order + 1)
    columns = {
        "markov_order": orders,
        "held_out_log_loss": scores.log_loss,
        "is_chosen": orders == scores.selected_order,
    }
    return build_table(SCHEMA, max_order, columns)


def _build_fixed_order(order: int) -> pa.Table:
    return build_table(SCHEMA, 1, {"markov_order": order, "is_chosen": True})

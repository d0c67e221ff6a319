"""The credit of the fitted methods, as the consensus reads it. A channel id indexes each channel axis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.warehouse.columns import read_floats, read_integers, read_ragged
from mta_duck.warehouse.run import Draw
from mta_duck.warehouse.table import Table

AMOUNTS = ("conversions", "revenue")
_MARGINS = ("conversions_margin", "revenue_margin", "share_margin", "missing_information")


@dataclass(frozen=True)
class MethodCredit:
    """One method under one variant, averaged over the draws."""

    amounts: Floats  # (2, channels) conversions and revenue
    margins: Floats  # (2, channels); 0 without replicates
    share_margins: Floats
    missing_information: Floats


@dataclass(frozen=True)
class JourneyWeights:
    """One row per converting journey and channel, under the headline variant."""

    journeys: Ints  # indexes of `amounts`
    channel_ids: Ints
    weights: Floats  # (models, rows)
    amounts: Floats  # (2, journeys)

    def mix_models(self, model_weights: Floats, channel_count: int) -> sparse.csr_array:
        indexes, shape = (self.journeys, self.channel_ids % channel_count), (self.amounts.shape[1], channel_count)
        return sparse.csr_array((model_weights @ self.weights, indexes), shape)


def read_method_credits(
    credits: Table, intervals: Table, draws: Sequence[Draw], channel_count: int
) -> dict[str, dict[str, MethodCredit]]:
    """Return the credit by computed variant and method. A method that was skipped is absent."""
    keys = ["computed_variant", "method"]
    margins = dict(iter(intervals.read().to_pandas().groupby(keys)))
    draw_counts = {draw.variant: draw.draw_count for draw in draws}

    def sum_by_channel(rows: pd.DataFrame | None, columns: Sequence[str]) -> Floats:
        values = np.zeros((channel_count, len(columns)))
        if rows is not None:
            np.add.at(values, rows["channel_id"].to_numpy(), rows[list(columns)].to_numpy(float))
        return values.T

    result: dict[str, dict[str, MethodCredit]] = {}
    for (variant, method), rows in credits.read().to_pandas().sort_values("draw").groupby(keys):
        # hawkes_redirected has no replicates of its own.
        values = sum_by_channel(margins.get((variant, method.removesuffix("_redirected"))), _MARGINS)
        amounts = sum_by_channel(rows, AMOUNTS) / draw_counts[variant]
        result.setdefault(variant, {})[method] = MethodCredit(amounts, values[:2], values[2], values[3])
    return result


def read_touched_conversions(cohorts: Table, draws: Sequence[Draw], channel_count: int) -> dict[str, Floats]:
    """Return, by computed variant, the conversions of the journeys that contain each channel."""
    rows = cohorts.expression
    table = cohorts.fetch(rows.filter(rows.conversions > 0).select("draw_partition", "channel_set", "conversions"))
    matrix, conversions = read_ragged(table, "channel_set").to_matrix(channel_count), read_floats(table, "conversions")
    codes, partitions = pd.factorize(table["draw_partition"].to_numpy())
    totals = {draw.variant: np.zeros(channel_count) for draw in draws}
    for draw in draws:
        totals[draw.variant] += (conversions * np.isin(partitions, draw.partitions)[codes]) @ matrix / draw.draw_count
    return totals


def read_journey_weights(touches: Table, models: Sequence[str]) -> JourneyWeights:
    rows = touches.expression
    sums = {model: rows[model].cast("float64").sum() for model in models}
    table = touches.fetch(rows.group_by("journey_id", "channel_id", *AMOUNTS).aggregate(**sums))
    _, first_indexes, journeys = np.unique(read_integers(table, "journey_id"), return_index=True, return_inverse=True)
    return JourneyWeights(
        journeys,
        read_integers(table, "channel_id"),
        np.stack([read_floats(table, model) for model in models]),
        np.stack([read_floats(table, amount)[first_indexes] for amount in AMOUNTS]),
    )


def read_dated_credits(touches: Table, tests: pd.DataFrame, columns: Sequence[str]) -> dict[str, Floats]:
    """Return, for each weight in `columns`, the amount on the touches of each test's channel and dates, in its unit."""
    rows = touches.expression
    rows = rows.filter(rows.channel_id.isin(tests["channel_id"].tolist()))
    sums = {
        f"{column}_{amount}": (rows[column].cast("float64") * rows[amount]).sum()
        for column in columns
        for amount in AMOUNTS
    }
    days = touches.fetch(rows.group_by("channel_id", "touch_date").aggregate(**sums)).to_pandas()
    totals = [
        days[(days["channel_id"] == test.channel_id) & days["touch_date"].between(test.start_date, test.end_date)][
            [f"{column}_{test.unit}" for column in columns]
        ].sum()
        for test in tests.itertuples()
    ]
    return dict(zip(columns, np.array(totals, float).T, strict=True))

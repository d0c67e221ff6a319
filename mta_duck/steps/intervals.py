"""Turn the replicates of every method and variant into margins of error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.intervals import compute_margins, compute_shares
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import build_table

_KEYS = ["computed_variant", "method"]
_MARGINS = ("share_margin", "conversions_margin", "revenue_margin", "gap_margin", "missing_information")
SCHEMA = pa.schema(
    [*((key, pa.string()) for key in _KEYS), ("channel_id", pa.int32()), *((name, pa.float64()) for name in _MARGINS)]
)


@dataclass(frozen=True)
class _Replicates:
    """The first axis of `estimates` and `deviations` is conversions, revenue and share."""

    estimates: Floats  # (3, draws, channels)
    deviations: Floats  # (3, replicates, channels), from the first draw


@declare_step(SCHEMA)
def pool_intervals(config: RunConfig, credits: Table, records: Table, design_effects: Table) -> pa.Table:
    amounts = ("channel_id", "conversions", "revenue")
    deviations = records.read(*_KEYS, "replicate", *amounts, record=["deviation"]).to_pandas()
    if deviations.empty:
        return SCHEMA.empty_table()
    estimates = credits.read(*_KEYS, "draw", *amounts).to_pandas()
    channel_ids = np.union1d(estimates["channel_id"], deviations["channel_id"])
    effects = design_effects.read().to_pandas().set_index("channel_id").reindex(channel_ids).fillna(1.0)
    share_effect, amount_effect = effects["share_effect"].to_numpy(float), effects["amount_effect"].to_numpy(float)

    # A method that is fitted to the recorded touches alone has those replicates in every variant.
    deviations_by_key = dict(iter(deviations.groupby(_KEYS)))
    replicates_by_key = {
        (variant, method): _build_replicates(estimated, replicated, channel_ids)
        for (variant, method), estimated in estimates.groupby(_KEYS)
        if (replicated := deviations_by_key.get((variant, method), deviations_by_key.get(("recorded", method))))
        is not None
    }
    tables = [SCHEMA.empty_table()]
    for (variant, method), replicates in replicates_by_key.items():
        # The replicates of hawkes resample users, not journeys, so they need no design effect.
        effects_by_quantity = (1.0, 1.0, 1.0) if method == "hawkes" else (amount_effect, amount_effect, share_effect)
        conversions, revenue, share = (
            compute_margins(replicates.estimates[quantity], replicates.deviations[quantity], effect)
            for quantity, effect in enumerate(effects_by_quantity)
        )
        columns = {
            "computed_variant": variant,
            "method": method,
            "channel_id": channel_ids,
            "share_margin": share.margin,
            "missing_information": share.missing_information,
            "conversions_margin": conversions.margin,
            "revenue_margin": revenue.margin,
            "gap_margin": _compute_gap_margin(replicates, replicates_by_key.get((variant, "last_touch")), share_effect),
        }
        tables.append(build_table(SCHEMA, len(channel_ids), columns))
    return pa.concat_tables(tables)


def _build_replicates(estimated: pd.DataFrame, replicated: pd.DataFrame, channel_ids: Ints) -> _Replicates:
    def to_dense_array(rows: pd.DataFrame, index_column: str) -> Floats:
        values = np.zeros((2, rows[index_column].max(), len(channel_ids)))
        indexes = rows[index_column] - 1, np.searchsorted(channel_ids, rows["channel_id"])
        values[:, *indexes] = rows[["conversions", "revenue"]].to_numpy().T
        return values

    estimates, deviations = to_dense_array(estimated, "draw"), to_dense_array(replicated, "replicate")
    share_deviations = compute_shares(estimates[0, 0] + deviations[0]) - compute_shares(estimates[0, 0])
    return _Replicates(
        np.concatenate([estimates, [compute_shares(estimates[0])]]), np.concatenate([deviations, [share_deviations]])
    )


def _compute_gap_margin(
    replicates: _Replicates, last_touch: _Replicates | None, design_effects: Floats
) -> Floats | None:
    """Return the margin of last touch's share minus this method's, from their paired replicates."""
    if last_touch is None:
        return None
    paired_count = min(replicates.deviations.shape[1], last_touch.deviations.shape[1])
    deviations = last_touch.deviations[2, :paired_count] - replicates.deviations[2, :paired_count]
    return compute_margins(last_touch.estimates[2] - replicates.estimates[2], deviations, design_effects).margin

"""Fit the outcome model of `causal` to the user days."""

from typing import Any

import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.stats.distributed_lags import LagModel
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import build_table, read_integers
from mta_duck.warehouse.records import RECORD_SCHEMA, build_deviation_records, build_metadata_records
from mta_duck.warehouse.run import read_channel_names


@declare_step(RECORD_SCHEMA)
def fit_causal(
    config: RunConfig, channels: Table, day_cells: Table, ad_cells: Table, converting_days: Table, user_days: Table
) -> pa.Table:
    settings = config.settings
    if "causal" not in settings.methods:
        return RECORD_SCHEMA.empty_table()
    from mta_duck.methods import causal
    from mta_duck.warehouse.day_cells import read_user_days

    names, rows = read_channel_names(channels), converting_days.read()
    days = read_user_days(day_cells.read(), ad_cells.read(), rows, names, settings.confounders)
    fit = causal.fit(days, settings)
    keys = {"method": "causal", "computed_variant": "recorded", "draw": 1}
    diagnostics = [*fit.diagnostics, *_get_post_conversion_diagnostics(user_days, names)]
    return pa.concat_tables(
        [
            _build_lift_records(fit.model, rows.filter(rows["ad_cell_index"].is_valid()), keys),
            build_deviation_records(fit.credit, days.channel_ids, **keys),
            *build_metadata_records(RECORD_SCHEMA, None, [], diagnostics),
        ]
    )


def _build_lift_records(model: LagModel, ads: pa.Table, keys: dict[str, Any]) -> pa.Table:
    """Return the part of its day's orders that each of the `ads`, rows of mta_converting_days, caused."""
    rates = model.cell_rates[len(model.design.day_terms) + read_integers(ads, "ad_cell_index")]
    lifts = rates / model.fitted[read_integers(ads, "day_index")]
    has_lift = lifts > 1e-9
    columns = {"record": "weight", "cohort_id": read_integers(ads, "row_id")[has_lift], "value": lifts[has_lift]}
    return build_table(RECORD_SCHEMA, int(has_lift.sum()), columns | keys)


def _get_post_conversion_diagnostics(user_days: Table, names: list[str]) -> list[Diagnostic]:
    channel_ids = user_days.read("reaction_id", reaction_id=range(len(names)))["reaction_id"]
    advice = (
        "On days with an order these channels mostly come after it, as a receipt does, so causal does not count those"
        " touches as ads. That may understate their lift."
    )
    channels = ", ".join(names[id_] for id_ in sorted(channel_ids.unique().to_pylist())[:5])
    return [Diagnostic("causal_touches_after_orders", "info", advice, len(channel_ids), channels)] if channels else []

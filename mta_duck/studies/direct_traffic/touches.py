"""Hide touches, run every direct variant through the pipeline, and compare each with a run on the truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mta_duck.config.methods import METHODS
from mta_duck.config.settings import DIRECT_VARIANTS, Settings
from mta_duck.execution.pipeline import build_database
from mta_duck.stats.imputation.masking import MaskingScheme
from mta_duck.storage.database import DATABASE_NAME, open_database
from mta_duck.studies.direct_traffic.ground_truth import SEPARATOR, UNKNOWN_LABEL, GroundTruth, read_ground_truth
from mta_duck.studies.request import Request

# The remaining settings control input parsing and journey construction, which the ground truth already reflects.
_INHERITED_SETTINGS = (
    *("markov_order", "half_life_days", "position_weights", "bags", "bag_journey_share", "bag_channel_share"),
    *("shapley_estimator", "shapley_orderings", "bootstrap", "seed", "imputations", "mice_cycles"),
    *("memory_limit", "threads"),
)
_RECORDED_ONLY = {"bootstrap": 0, "direct_variant": "recorded", "direct_variants": ["recorded"]}


@dataclass(frozen=True)
class RecoveryResults:
    shares: pd.DataFrame  # by variant, method and channel, beside the true share
    touches: pd.DataFrame  # by channel: how many were hidden, and how many `imputed` recovered
    blocker_share: float  # as `imputed` estimates it

    @property
    def errors(self) -> pd.DataFrame:
        """By method and variant, the fraction of all credit that is misallocated."""
        shares = self.shares.assign(misallocated=(self.shares["share"] - self.shares["true_share"]).abs() / 2)
        return shares.groupby(["method", "direct_variant"], as_index=False, sort=False)["misallocated"].sum()


def build_ground_truth(request: Request) -> GroundTruth:
    settings = request.get_run_settings(methods=["last_touch"], **_RECORDED_ONLY)
    return read_ground_truth(_run_pipeline(request, "Reading the journeys", request.inputs, settings), request)


def recover_touches(
    request: Request, truth: GroundTruth, masking: MaskingScheme, rng: np.random.Generator
) -> RecoveryResults:
    is_hidden = masking.draw_mask(truth.users[truth.touches.rows], truth.touches.values, rng)
    is_hidden &= ~np.isin(truth.channels, truth.direct_channels)[truth.touches.values]  # true direct is never masked
    inherited_settings = {name: getattr(request.settings, name) for name in _INHERITED_SETTINGS} | {
        "methods": [method for method in request.settings.methods if METHODS[method].module],
        "covariates": list(truth.covariates),
        "direct_channels": truth.direct_channels,
        "unknown_channels": [UNKNOWN_LABEL],
        "path_separator": SEPARATOR,
        "session_gap_minutes": 0,
        "lookback_days": 36_500,
    }
    unmasked_inputs = truth.to_inputs(np.zeros_like(is_hidden))
    true_settings = Settings.parse(inherited_settings | _RECORDED_ONLY)
    with open_database(_run_pipeline(request, "Attributing the truth", unmasked_inputs, true_settings)) as connection:
        true_credit = connection.sql("select method, channel, share as true_share from mta_attribution").df()
    masked_inputs, settings = truth.to_inputs(is_hidden), Settings.parse(inherited_settings)
    with open_database(_run_pipeline(request, "Running the variants", masked_inputs, settings)) as connection:
        variant_credit = connection.sql(
            "select direct_variant, method, channel, share, share_low, share_high from mta_attribution_variants"
        ).df()
        recovered = connection.table("mta_hidden_traffic").df().set_index("channel")

    true_by_variant = true_credit.merge(pd.DataFrame({"direct_variant": DIRECT_VARIANTS}), how="cross")
    shares = variant_credit.merge(true_by_variant, how="outer").fillna({"share": 0, "true_share": 0})
    shares["order"] = shares["direct_variant"].map(DIRECT_VARIANTS.index)
    shares = shares.sort_values(["method", "order", "true_share"], ascending=[True, True, False], ignore_index=True)

    weights = truth.counts.sum(axis=1)[truth.touches.rows]
    touches = pd.DataFrame(
        {
            "channel": truth.channels,
            "touches": np.bincount(truth.touches.values, weights),
            "hidden_touches": np.bincount(truth.touches.values, weights * is_hidden),
            "recovered_touches": recovered["recovered_touches"].reindex(truth.channels, fill_value=0).to_numpy(),
        }
    )
    return RecoveryResults(shares.drop(columns="order"), touches, float(recovered["blocker_share"].max()))


def _run_pipeline(request: Request, task: str, inputs: Mapping[str, Any], settings: Settings) -> Path:
    database = request.scratch / task / DATABASE_NAME
    database.parent.mkdir()
    build_database(database, inputs, settings, lambda _stage, done, total: request.progress(task, done, total))
    return database

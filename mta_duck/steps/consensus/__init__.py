"""Average the member models under every variant, calibrate them to any lift tests, and assess each channel."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.planning.channel_flags import ChannelFlags, classify_channels, flag_late_channels
from mta_duck.planning.consensus import Consensus
from mta_duck.stats.set_support import NEUTRAL_SUPPORT
from mta_duck.steps.consensus.calibration import read_lift_tests
from mta_duck.steps.consensus.evidence import build_evidence_records
from mta_duck.steps.consensus.mixture import Mixture, assign_prior_weights
from mta_duck.steps.consensus.records import SCHEMA, build_records
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.credits import (
    AMOUNTS,
    MethodCredit,
    read_journey_weights,
    read_method_credits,
    read_touched_conversions,
)
from mta_duck.warehouse.profiles import Channels, read_channels
from mta_duck.warehouse.records import build_metadata_records
from mta_duck.warehouse.run import read_draws


@declare_step(SCHEMA)
def build_consensus(
    config: RunConfig, profiles: Table, partitions: Table, tests: Table | None = None, **fits: Table
) -> pa.Table:
    channels, draws, members = read_channels(profiles), read_draws(partitions), config.methods["members"]
    credits = read_method_credits(fits["credits"], fits["intervals"], draws, len(channels))
    headline = draws[0].variant
    if "first_touch" not in credits.get(headline, {}):  # there is no conversion
        return SCHEMA.empty_table()
    touched = read_touched_conversions(fits["cohorts"], draws, len(channels))
    supports = fits["records"].read_rows("value", name=["set_support"])
    support = supports[0]["value"] if supports and "hawkes" in members else NEUTRAL_SUPPORT
    flags = _classify_channels(channels, support, members, credits[headline])
    prior_weights = assign_prior_weights(members, support)
    touches = fits.get("touches") if "events" in config.inputs else None
    lift_tests = tests and read_lift_tests(tests, touches, credits[headline], config.methods["total"])

    tables: list[pa.Table] = []
    for variant, methods in credits.items():
        weights = {
            model: weight for model, weight in prior_weights.items() if model in methods and model in credits[headline]
        }
        mixture = prior = Mixture(methods, weights, config.settings.bootstrap > 0)
        if lift_tests:
            mixture = lift_tests.update_weights(prior, flags)
            journeys = read_journey_weights(touches, list(weights)) if touches and variant == headline else None
            calibrated = lift_tests.calibrate(mixture, flags, touched[variant], journeys)
            consensus, is_measured = calibrated.consensus, calibrated.is_measured
            if variant == headline:
                diagnostics = lift_tests.get_diagnostics(mixture, calibrated, channels.names)
                tables += build_metadata_records(SCHEMA, None, [], diagnostics)
                tables += lift_tests.build_result_records(prior, mixture, calibrated)
                tables.append(build_records("multiplier", channel_id=channels.ids, value=calibrated.multipliers))
        else:
            consensus, is_measured = mixture.combine(flags), np.zeros(len(channels), bool)
        tables += _build_credit_records(consensus, mixture, channels, variant)
        if variant == headline:
            tables += [
                build_records(
                    "model", name=list(weights), prior_value=prior.model_weights, value=mixture.model_weights
                ),
                build_evidence_records(
                    consensus[0], mixture, channels, flags, touched[variant], is_measured, "spend" in config.inputs
                ),
            ]
    return pa.concat_tables(tables)


def _classify_channels(
    channels: Channels, set_support: float, members: list[str], credits: dict[str, MethodCredit]
) -> ChannelFlags:
    flags = classify_channels(channels.profiles, set_support)
    if "causal" in members:
        # An impression does not follow the user's intent as a click does, and `causal` adjusts for its targeting.
        return replace(flags, follows_intent=np.zeros(len(channels), bool))
    if "hawkes" not in members and "shapley" in credits:
        return flag_late_channels(flags, credits["first_touch"].amounts[0], credits["shapley"].amounts[0])
    return flags


def _build_credit_records(
    consensus: list[Consensus], mixture: Mixture, channels: Channels, variant: str
) -> Iterator[pa.Table]:
    keys = {"computed_variant": variant, "channel_id": channels.ids}
    yield build_records("credit", **keys, conversions=consensus[0].estimate, revenue=consensus[1].estimate)
    if not mixture.has_replicates:
        return
    margins = {}
    for amount, one in zip(AMOUNTS, consensus, strict=True):
        margins[f"{amount}_below"] = (one.estimate - one.low).clip(0)
        margins[f"{amount}_above"] = (one.high - one.estimate).clip(0)
    # The gap is last touch's share minus the consensus', so its sides are reversed.
    for side, opposite_side in (("below", "above"), ("above", "below")):
        margins[f"share_{side}"] = margins[f"conversions_{side}"] / consensus[0].estimate.sum()
        margins[f"gap_{opposite_side}"] = np.hypot(
            margins[f"share_{side}"], mixture.credits["last_touch"].share_margins
        )
    # Imputation explains a part of the sampling variance, which is a part of the interval's.
    half_widths = (margins["conversions_below"] + margins["conversions_above"]) / 2
    sampling_shares = np.divide(
        consensus[0].sampling_margin, half_widths, np.zeros(len(channels)), where=half_widths > 0
    )
    missing = mixture.model_weights @ np.stack(
        [mixture.credits[model].missing_information for model in mixture.weights]
    )
    yield build_records("margin", **keys, **margins, missing_information=missing * sampling_shares.clip(0, 1) ** 2)

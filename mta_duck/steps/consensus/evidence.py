"""The rows of mta_channel_evidence."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from mta_duck.planning.channel_flags import ChannelFlags
from mta_duck.planning.consensus import Consensus
from mta_duck.planning.evidence import EvidenceInputs, assess_channels
from mta_duck.planning.holdout import size_holdouts
from mta_duck.stats.arrays import Bools, Floats
from mta_duck.steps.consensus.mixture import Mixture
from mta_duck.steps.consensus.records import build_records
from mta_duck.warehouse.profiles import Channels

MAX_HOLDOUT_DAYS = 3650  # a longer test is infeasible, and its size is ill-conditioned
MIN_PERIOD_DAYS = 7  # a shorter log cannot show which channels follow others
_VERDICTS = {1: "under_rated", -1: "over_rated", 0: None}


def build_evidence_records(
    consensus: Consensus,
    mixture: Mixture,
    channels: Channels,
    flags: ChannelFlags,
    touched: Floats,
    is_measured: Bools,
    has_spend: bool,
) -> pa.Table:
    """`consensus` and `touched`, the amounts of the journeys that contain each channel, are in conversions."""
    rival = next(model for model in ("causal", "hawkes", "first_touch") if model in mixture.weights)
    has_comparison = "shapley" in mixture.weights
    is_short_log = channels.user_counts.any() and channels.end_day < MIN_PERIOD_DAYS
    voters = np.stack([mixture.credits[model].amounts[0] for model in (rival, "shapley") if model in mixture.weights])
    assessed = assess_channels(
        EvidenceInputs(
            consensus,
            voters,
            mixture.credits["last_touch"].amounts[0],
            touched,
            flags if has_comparison and not is_short_log else replace(flags, is_rare=np.ones(len(channels), bool)),
            is_measured,
            channels.spend.clip(0) if has_spend else None,
        )
    )
    reasons = {
        "calibrated to a lift test": is_measured,
        "not a marketing channel": ~flags.is_marketing,
        "seen almost only on buyers": flags.is_buyer_only,
        "mostly follows other visits": flags.follows_intent,
        "launched too recently": flags.is_too_new,
        "too few touches": flags.is_rare,
        "no non-converting journeys to compare with": ~assessed.is_judgeable & (not has_comparison) & (touched > 0),
        "less than a week of data": ~assessed.is_judgeable & is_short_log,
        "too few conversions": ~assessed.is_judgeable,
        "the models differ from last touch in the same direction": assessed.verdicts != 0,
        "the models give similar credit": assessed.evidence == "models_agree",
    }
    # A holdout's size needs the count of all users, which neither a path table nor a log of buyers has.
    is_testable = flags.is_marketing & (channels.user_counts > 0) & has_comparison
    holdouts = size_holdouts(
        consensus.estimate * is_testable,
        np.maximum(touched, consensus.estimate),
        channels.user_counts,
        max(channels.end_day, 1),
    )
    sizes = {"share": holdouts.shares, "days": holdouts.days, "users": holdouts.user_counts}
    is_feasible = holdouts.days <= MAX_HOLDOUT_DAYS
    return build_records(
        "evidence",
        channel_id=channels.ids,
        evidence=assessed.evidence.tolist(),
        verdict=[_VERDICTS[verdict] for verdict in assessed.verdicts.tolist()],
        test_priority=[priority or None for priority in assessed.test_priorities.tolist()],
        spend_at_risk=assessed.spend_at_risk,
        reason=np.select(list(reasons.values()), list(reasons), "the models give very different credit").tolist(),
        is_judgeable=assessed.is_judgeable,
        **{f"holdout_{name}": np.where(is_feasible, values, np.nan) for name, values in sizes.items()},
    )

"""Classify each channel's gap between last touch and the reference method, or return why there is no verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mta_duck.report.evidence import NOT_JUDGED, describe_unjudged_channels, get_judgeable_channels
from mta_duck.report.formatting import CONSENSUS, format_count, format_percent
from mta_duck.report.queries import UNATTRIBUTED, RunData

MIN_CONVERSIONS = 100
MIN_CHANNEL_CONVERSIONS = 10  # a bootstrap interval is unreliable below this count
FAMILYWISE_ERROR_RATE = 0.05
OVER_RATED, UNDER_RATED, NEGLIGIBLE, INCONCLUSIVE = "Over-rated", "Under-rated", "Close enough", "No clear gap"


@dataclass(frozen=True)
class InconclusiveReason:
    headline: str
    explanation: str


def find_unreliable_credit_reason(run: RunData) -> InconclusiveReason | None:
    """Return the reason, if any, why the credit of every method is too unreliable for budget decisions."""
    if run.conversions <= 0:
        return InconclusiveReason(
            "There are no conversions to credit",
            "Check the conversion and revenue columns of the input, and the date window.",
        )
    unattributed_share = run.get_credit(run.lead_method)["share"].get(UNATTRIBUTED, 0) if run.lead_method else 0
    if unattributed_share > 0.5:
        return InconclusiveReason(
            "Most conversions cannot be traced to any channel",
            f"{format_percent(unattributed_share, 0)} of conversions have no touch before them, and the rest may not "
            "be typical. Check that visits and orders share their user ids, and that the data starts early enough.",
        )
    attributed_conversions = run.conversions * (1 - unattributed_share)
    if round(attributed_conversions, 6) < MIN_CONVERSIONS:
        return InconclusiveReason(
            "There are too few conversions to judge the channels",
            f"Only {format_count(attributed_conversions, 'conversion')} can be traced to a channel, and a verdict "
            f"needs at least {MIN_CONVERSIONS}. Use a longer period, or a more common conversion.",
        )
    if run.has_diagnostic("weak_signal"):
        return InconclusiveReason(
            "Channels barely predict who converts, so do not move budget on these figures",
            "Journeys convert at much the same rate whichever channels they pass through. Every method's shares "
            "then mostly show how often a channel appears, not what it achieves.",
        )
    return None


def find_inconclusive_reason(run: RunData) -> InconclusiveReason | None:
    """Return the first reason, if any, why the report has no verdict on last touch."""
    channel_count = len(run.get_observed_channels())
    if run.conversions > 0 and channel_count == 1:
        return InconclusiveReason(
            "There is only one channel, so there is nothing to compare",
            "Check which column was read as the channel or, in a path table, the setting path_separator.",
        )
    if reason := find_unreliable_credit_reason(run):
        return reason
    if channel_count == 0:
        return InconclusiveReason(
            "No touch has a known channel",
            "Check which column was read as the channel, and the setting unknown_channels.",
        )
    if run.has_diagnostic("shapley_skipped"):
        return InconclusiveReason(
            "Last touch cannot be judged without the journeys that did not convert",
            "A channel's worth shows in how journeys that convert differ from those that do not. "
            "Add the events of users who did not convert, or a total_null column.",
        )
    has_consensus = run.reference_method == CONSENSUS
    if has_consensus and get_judgeable_channels(run.evidence).empty:
        return InconclusiveReason(
            "No channel can be judged from this data",
            " ".join([*describe_unjudged_channels(run.evidence), "A lift test would show what a channel causes."]),
        )
    if run.gaps.empty and not has_consensus:
        return InconclusiveReason(
            "Credit by channel, with no verdict on last touch",
            "Add consensus and last_touch to --methods to get one.",
        )
    if run.get_credit(run.reference_method)["share_low"].isna().all():
        return InconclusiveReason(
            "Credit by channel, with no verdict on last touch",
            "This run has no intervals, so a real gap cannot be told from chance. "
            "Leave the setting bootstrap at its default to get a verdict.",
        )
    return None


def classify_channels(run: RunData) -> pd.DataFrame:
    """Return each observed channel's row of mta_last_touch_gaps with a `verdict`, in descending order of `gap`.

    With `consensus`, the verdict is that of mta_channel_evidence, and the gaps are NaN if last_touch was not run.
    """
    channels = run.get_observed_channels()
    if run.reference_method != CONSENSUS:
        return classify_gaps(run.gaps[run.gaps.index.isin(channels)], run.conversions, run.settings["bootstrap"])
    gaps = run.gaps.reindex(sorted(channels))
    verdicts = run.evidence["verdict"].map({"over_rated": OVER_RATED, "under_rated": UNDER_RATED}).reindex(gaps.index)
    verdicts = verdicts.fillna(INCONCLUSIVE).where(gaps.index.isin(get_judgeable_channels(run.evidence)), NOT_JUDGED)
    return gaps.assign(verdict=verdicts).sort_values("gap", ascending=False, kind="stable")


def classify_gaps(gaps: pd.DataFrame, conversions: float, replicate_count: int) -> pd.DataFrame:
    """Return `gaps`, rows of mta_last_touch_gaps, with a `verdict` column and in descending order of `gap`."""
    # Imported here, because it loads scipy.stats, which takes a second and which a run with consensus does not need.
    from statsmodels.stats.multitest import multipletests

    magnitude, margin = gaps["gap"].abs(), (gaps["gap_high"] - gaps["gap_low"]) / 2
    larger_share = gaps[["share", "last_touch_share"]].max(axis=1)
    is_tested = (larger_share * conversions >= MIN_CHANNEL_CONVERSIONS) & margin.notna()
    t_values = magnitude / margin.clip(lower=1e-12) * special.stdtrit(replicate_count, 0.975)
    p_values = 2 * special.stdtr(replicate_count, -t_values[is_tested].to_numpy())
    is_significant = pd.Series(False, gaps.index)
    is_significant[is_tested] = multipletests(p_values, FAMILYWISE_ERROR_RATE, method="holm")[0]

    # The minimum effect size is 1 percentage point, or a tenth of the mean share if that is less, and 5% of the share.
    min_magnitude = np.maximum(min(0.01, 0.1 / len(gaps)), 0.05 * larger_share)
    is_material = is_significant & (magnitude >= min_magnitude)
    is_negligible = is_tested & ((is_significant & ~is_material) | (magnitude + margin < min_magnitude))
    verdicts = np.select(
        [is_material & (gaps["gap"] > 0), is_material, is_negligible],
        [OVER_RATED, UNDER_RATED, NEGLIGIBLE],
        INCONCLUSIVE,
    )
    return gaps.assign(verdict=verdicts).sort_values("gap", ascending=False, kind="stable")

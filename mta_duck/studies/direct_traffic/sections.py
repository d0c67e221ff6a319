"""The study's report."""

import numpy as np
import pandas as pd

from mta_duck.config.settings import DIRECT_VARIANTS
from mta_duck.domain.findings import Chart, Section
from mta_duck.studies.direct_traffic.flags import MAX_CHANNELS, MAX_ROWS, FlagResults
from mta_duck.studies.direct_traffic.touches import RecoveryResults

_MIN_USERS = 20  # below this, a few imputed flags dominate a channel's score


def format_answer(recovery: RecoveryResults, scenario: str) -> str:
    errors = recovery.errors.groupby("direct_variant")["misallocated"].mean()
    summary = ", ".join(f"{errors[variant]:.1%} with {variant}" for variant in DIRECT_VARIANTS)
    return f"When {scenario}, the credit on the wrong channel, averaged over the methods, is {summary}."


def build_touch_sections(recovery: RecoveryResults, blocker_share: float) -> list[Section]:
    errors, shares = recovery.errors, recovery.shares
    errors_by_variant = errors.pivot(index="method", columns="direct_variant", values="misallocated")[
        list(DIRECT_VARIANTS)
    ]
    method = "markov" if "markov" in errors_by_variant.index else errors_by_variant.index[0]
    method_shares = shares[shares["method"] == method].drop(columns="method")
    by_kind = recovery.touches.melt("channel", ["hidden_touches", "recovered_touches"], "kind", "count")
    estimate = "" if np.isnan(recovery.blocker_share) else f" It puts the blockers at {recovery.blocker_share:.1%}"
    return [
        Section(
            "Credit on the wrong channel",
            "Each variant on the hidden data, against the same method on the complete data. The variant dropped also"
            " removes true direct touches, which counts against it here.",
            errors_by_variant.rename_axis(columns=None).reset_index(),
            Chart("bars", "method", "misallocated", "direct_variant", data=errors),
            (*DIRECT_VARIANTS, "misallocated"),
        ),
        Section(
            f"Where {method} credit moves",
            "Each channel's share under each variant, less its true share.",
            method_shares,
            Chart("bars", "channel", "error", "direct_variant", data=method_shares.eval("error = share - true_share")),
            ("share", "share_low", "share_high", "true_share", "error"),
        ),
        Section(
            "Touches hidden and recovered",
            "What the variant imputed gives back to each channel."
            + (estimate and f"{estimate} of journeys; {blocker_share:.1%} of users were made to block."),
            recovery.touches,
            Chart("bars", "channel", "count", "kind", data=by_kind),
        ),
    ]


def build_data_sections(journeys: pd.DataFrame, channels: pd.DataFrame) -> list[Section]:
    return [
        Section(
            "The journeys (Table 1)",
            "The study uses the journeys with no unknown touch. Tables and figures are numbered as in Astapov (2021).",
            journeys,
        ),
        Section(
            "The channels (Table 2)",
            "The journeys that hold each channel.",
            channels,
            percent_columns=("journey_share", "conversion_rate"),
        ),
    ]


def build_flag_sections(results: FlagResults) -> list[Section]:
    estimates = {model: rows.drop(columns="model") for model, rows in results.estimates.groupby("model")}
    scores = estimates["probabilistic"].drop(columns="pooled_std_error").rename(columns={"term": "channel"})
    ranked = scores[["channel", "original"]].rename(columns={"original": "score"}).sort_values("score", ascending=False)
    is_common = scores["channel"].isin(results.users["channel"][results.users["users"] >= _MIN_USERS])
    mean_change = f" Channels of {_MIN_USERS} journeys or more change by {scores['change'][is_common].abs().mean():.1%}"
    return [
        Section(
            "Probabilistic scores (Table 3)",
            "From here on a journey is a row of flags, one for each channel. Pairs of channels that never meet count"
            f" as 0, as in the thesis. It uses at most {MAX_CHANNELS} channels and {MAX_ROWS:,} journeys.",
            ranked,
        ),
        Section(
            "Flags hidden and restored (Figure 1)",
            "Algorithm 3 hides a blocker's flags whether they were set or not, which lets chained equations restore"
            " them. Real journeys lose touches instead, as above. An r_hat near 1 means that the chains agree.",
            results.users,
            Chart("bars", "channel", "missing_share"),
            ("missing_share",),
        ),
        Section(
            "Scores on imputed flags (Table 5, Figure 2)",
            "The mean over the imputations, against the complete data."
            + f"{mean_change} on average." * int(is_common.any()),
            scores,
            _build_difference_chart(results, "probabilistic"),
            ("change",),
        ),
        *(
            Section(
                f"{title} coefficients on imputed flags (Table 6, Figure {figure})",
                "Pooled by Rubin's rules. A coefficient near 0 changes by a large percentage when it barely moves.",
                estimates[model].drop(columns="between_variance"),
                _build_difference_chart(results, model),
                ("change",),
            )
            for model, title, figure in (("logistic", "Logistic", 3), ("bagged_logistic", "Bagged logistic", 4))
        ),
        Section(
            "Direct as a channel of its own (Table 7)",
            "Missing flags are set to 0 and their journeys get one more channel, which takes a share from the others.",
            results.separate,
            percent_columns=("share", "share_with_direct", "share_change"),
        ),
    ]


def _build_difference_chart(results: FlagResults, model: str) -> Chart:
    """Chart each imputation's difference from the complete-data estimate, so that all terms share one axis."""
    rows = results.imputations.merge(results.estimates[["model", "term", "original"]])
    rows = rows[rows["model"] == model]
    return Chart("boxes", "term", "difference", data=rows.assign(difference=rows["estimate"] - rows["original"]))

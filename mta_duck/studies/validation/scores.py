"""Score credit against the truth. Shares are over the marketing channels, because Direct cannot be disabled."""

import pandas as pd

from mta_duck.simulate.worlds.registry import FAMILIES
from mta_duck.studies.validation.runs import TEST_COUNT, TESTED_METHOD

WORLD_KEYS = ["family", "seed"]
METHOD_KEYS = [*WORLD_KEYS, "method"]
NULL_FAMILIES = ["null_activity", "null_in_market"]  # no model can tell null_navigation from its twin
INTENT_FAMILIES = [name for name, family in FAMILIES.items() if family.intent_channels]
# A twin has the log of another family and a different truth, so it is not an independent test.
SCORED_FAMILIES = [name for name, family in FAMILIES.items() if family.has_true_shares and not family.is_twin]


def compute_shares(credit: pd.DataFrame) -> pd.DataFrame:
    """Add `share` and `true_share`, and convert the bounds from shares of all orders to the scale of `share`."""
    has_true_shares = credit["family"].map(lambda name: FAMILIES[name].has_true_shares)
    amounts = credit[["conversions", "true_conversions"]].clip(lower=0)
    totals = amounts.groupby([credit[key] for key in METHOD_KEYS]).transform("sum")
    totals = totals.where(totals > 0)
    bound_scales = credit["order_count"] / totals["conversions"]
    return credit.assign(
        share=(amounts["conversions"] / totals["conversions"]).fillna(0),
        share_low=credit["share_low"] * bound_scales,
        share_high=credit["share_high"] * bound_scales,
        true_share=(amounts["true_conversions"] / totals["true_conversions"]).where(has_true_shares),
    )


def score_methods(shares: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each world and method."""
    groups = shares.assign(
        misallocated=(shares["true_share"] - shares["share"]).clip(lower=0),
        marketing_share=shares["conversions"] / shares["order_count"],
        **_score_intervals(shares),
    ).groupby(METHOD_KEYS, sort=False)
    totals = groups[["misallocated", "marketing_share"]].sum(min_count=1)
    return totals.join(groups[["coverage", "width"]].mean()).reset_index()


def score_verdicts(evidence: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    """Add `is_wrong`: whether last touch's share lies on the other side of the truth than the verdict states."""
    last_touch = evidence.merge(shares[shares["method"] == "last_touch"], "left", [*WORLD_KEYS, "channel"])
    signs = evidence["verdict"].map({"under_rated": 1, "over_rated": -1}).astype(float)
    return evidence.assign(is_wrong=signs * (last_touch["true_share"] - last_touch["share"]) < 0)


def compare_with_targets(shares: pd.DataFrame, scores: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """Return the figures that the consensus is held to, except those for which the study has no world."""
    null_shares = scores.loc[scores["family"].isin(NULL_FAMILIES) & (scores["method"] == "hawkes"), "marketing_share"]
    intent = evidence[(evidence["family"] == "intent") & evidence["is_intent"]]
    open_count = intent["is_judgeable"].astype(float).sum(min_count=1)
    shares, scores, evidence = (select_scored(table) for table in (shares, scores, evidence))
    consensus, tested = (scores[scores["method"] == method] for method in ("consensus", TESTED_METHOD))
    without_intent = consensus[~consensus["family"].isin(INTENT_FAMILIES)]
    intervals = _score_intervals(shares[shares["method"] == "consensus"])
    verdicts = evidence.dropna(subset="verdict")
    verdict_counts = evidence.groupby(WORLD_KEYS)["verdict"].count()
    rows = [
        ("Misallocated, mean", consensus["misallocated"].mean(), "share", "at most", 0.12),
        ("Misallocated, worst without intent channels", without_intent["misallocated"].max(), "share", "at most", 0.22),
        (f"Misallocated with {TEST_COUNT} tests, mean", tested["misallocated"].mean(), "share", "at most", 0.06),
        ("True shares inside the interval", intervals["coverage"].mean(), "share", "at least", 0.85),
        ("Interval width, mean", intervals["width"].mean(), "share", "at most", 0.15),
        ("Verdicts with the wrong sign", verdicts["is_wrong"].mean(), "share", "at most", 0.05),
        ("Verdicts a world", verdict_counts.mean(), "count", "at least", 2),
        ("Orders that hawkes credits to ads with no effect, worst", null_shares.max(), "share", "at most", 0.05),
        ("Intent channels open to advice in intent", open_count, "count", "at most", 0),
    ]
    targets = pd.DataFrame(rows, columns=["figure", "value", "unit", "bound", "target"]).dropna(subset="value")
    excess = targets["value"] - targets["target"]
    return targets.assign(is_met=excess.where(targets["bound"] == "at most", -excess) <= 0).reset_index(drop=True)


def select_scored(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["family"].isin(SCORED_FAMILIES)]


def _score_intervals(shares: pd.DataFrame) -> dict[str, pd.Series]:
    """Both are NaN without a true share or without an interval."""
    widths = (shares["share_high"] - shares["share_low"]).where(shares["true_share"].notna())
    is_covered = shares["true_share"].between(shares["share_low"], shares["share_high"])
    return {"coverage": is_covered.astype(float).where(widths.notna()), "width": widths}

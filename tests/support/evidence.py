"""Planted rows of mta_channel_evidence and mta_experiment_results."""

import pandas as pd

_SAME_DIRECTION = "the models differ from last touch in the same direction"
_EVIDENCE_COLUMNS = ["evidence", "verdict", "is_judgeable", "reason"]
_EVIDENCE = {
    "Brand": ("follows_intent", None, False, "mostly follows other visits"),
    "Video": ("models_disagree", None, True, "the models give very different credit"),
    "New": ("too_little_data", None, False, "launched too recently"),
    "Display": ("models_agree", "over_rated", True, _SAME_DIRECTION),
    "Email": ("experiment", "under_rated", True, "calibrated to a lift test"),
    "Direct": ("models_agree", None, False, "not a marketing channel"),
}


def build_evidence():
    """Return a row for each level of evidence, and one for direct traffic, indexed by channel."""
    evidence = pd.DataFrame.from_dict(_EVIDENCE, orient="index", columns=_EVIDENCE_COLUMNS)
    return evidence.rename_axis("channel").assign(
        test_priority=pd.array([1, 2, 3, 4, 5, None], "Int64"),
        spend_at_risk=[5000.0, 800, 300, 200, 0, 0],
        holdout_share=[0.5, 0.25, None, 0.125, 0.125, None],
        holdout_users=[9000, 1200, None, 400, 100, None],
        holdout_days=[200, 28, None, 28, 28, None],
    )


def build_experiment_results(channel="Email"):
    """Return two tests that measured 100 +/- 10. Only its calibration makes consensus nearer than hawkes."""
    credits = {"consensus": (130, 110), "hawkes": (95, 110), "last_touch": (50, 170)}
    results = pd.DataFrame(
        [(index + 1, method, value) for method, values in credits.items() for index, value in enumerate(values)],
        columns=["experiment", "method", "credited_before_tests"],
    )
    return results.sort_values(["experiment", "method"]).assign(
        channel=channel,
        start_date=pd.Timestamp("2026-04-01"),
        end_date=pd.Timestamp("2026-04-28"),
        unit="conversions",
        measured=100.0,
        standard_error=10.0,
        measured_low=80.4,
        measured_high=119.6,
        credited=results["credited_before_tests"].where(results["method"] != "consensus", 101),
    )

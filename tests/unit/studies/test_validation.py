import numpy as np
import pandas as pd
import pytest

from mta_duck.studies.validation.scores import compare_with_targets, compute_shares, score_methods, score_verdicts
from mta_duck.studies.validation.sections import build_sections, format_answer

# The true shares are 0.75 and 0.25. Bounds are shares of the 200 orders.
CREDIT = [
    ("consensus", "a", 60, 0.25, 0.40, 150),
    ("consensus", "b", 40, 0.15, 0.20, 50),
    ("last_touch", "a", 10, np.nan, np.nan, 150),
    ("last_touch", "b", 30, np.nan, np.nan, 50),
    ("hawkes", "a", 8, np.nan, np.nan, 150),
    ("hawkes", "b", 0, np.nan, np.nan, 50),
]


def score_families(*names):
    columns = ["method", "channel", "conversions", "share_low", "share_high", "true_conversions"]
    worlds = pd.DataFrame({"family": names, "seed": 0})
    shares = compute_shares(worlds.merge(pd.DataFrame(CREDIT, columns=columns), "cross").assign(order_count=200))
    evidence = pd.DataFrame({"channel": ["a", "b"], "verdict": "under_rated", "is_intent": [False, True]})
    evidence = score_verdicts(worlds.merge(evidence, "cross").assign(is_judgeable=True), shares)
    scores = score_methods(shares)
    return scores, evidence, compare_with_targets(shares, scores, evidence)


def test_figures_are_compared_with_their_targets():
    _, evidence, targets = score_families("decay", "intent", "null_activity")
    assert evidence["is_wrong"].tolist() == [False, True, False, True, False, False]
    assert targets["value"].tolist() == pytest.approx([0.15, 0.15, 0.5, 0.2, 0.5, 2, 0.04, 1])
    assert targets["is_met"].tolist() == [False, True, False, False, False, True, True, False]


@pytest.mark.parametrize(
    ("family", "heading"),
    [("funnel_twin", "The same log with another truth"), ("null_navigation", "Orders credited to ads")],
)
def test_twins_and_null_worlds_are_reported_apart(family, heading):
    scores, evidence, targets = score_families(family)
    [section] = build_sections(scores, evidence, targets)
    assert section.heading.startswith(heading)
    assert format_answer(scores, targets, 2000).startswith("No target applies")

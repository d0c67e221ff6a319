import numpy as np
import pytest

from mta_duck.planning.consensus import ModelCredit, assign_model_weights, combine_models
from tests.support.click_logs import (
    build_flags,
)


@pytest.mark.parametrize("set_support", [None, 0, 0.4, 1])
def test_model_weights_are_convex(set_support):
    weights = np.array(list(assign_model_weights(set_support).values()))
    assert weights.sum() == pytest.approx(1)
    assert (weights > 0).all()


def test_consensus_interval_holds_disagreement_and_reaches_zero_for_intent():
    credit = ModelCredit(np.array([[500.0, 100, 300, 100], [500, 300, 100, 100]]), np.zeros((2, 4)))
    consensus = combine_models(credit, np.array([0.5, 0.5]), build_flags(4, follows_intent=[3]))
    assert consensus.estimate == pytest.approx([500, 200, 200, 100])
    assert (consensus.low <= credit.estimates).all()
    assert (consensus.high >= credit.estimates).all()
    assert consensus.low[3] == 0

from dataclasses import replace

import numpy as np
import pytest

from mta_duck.planning.channel_flags import flag_late_channels
from mta_duck.planning.consensus import ModelCredit, combine_models
from mta_duck.planning.evidence import EvidenceInputs, assess_channels
from tests.support.click_logs import build_flags


@pytest.fixture
def evidence_inputs():
    """Direct, under-rated, over-rated, disputed, intent and new."""
    last_touch = np.array([900.0, 100, 500, 300, 400, 50])
    models = np.array([[800.0, 500, 200, 450, 100, 200], [900, 400, 300, 100, 350, 200]])
    flags = build_flags(6, follows_intent=[4], is_too_new=[5])
    consensus = combine_models(ModelCredit(models, np.full((2, 6), 10.0)), np.array([0.9, 0.1]), flags)
    spend = np.array([0.0, 900, 900, 900, 700, 100])
    return EvidenceInputs(consensus, models, last_touch, np.full(6, 900.0), flags, np.zeros(6, bool), spend)


def test_verdicts_need_agreement_and_a_judgeable_channel(evidence_inputs):
    result = assess_channels(evidence_inputs)
    assert result.verdicts.tolist() == [0, 1, -1, 0, 0, 0]
    assert result.evidence[1:].tolist() == [
        "models_agree",
        "models_agree",
        "models_disagree",
        "follows_intent",
        "too_little_data",
    ]
    assert result.test_priorities[[0, 4, 3]].tolist() == [0, 1, 2]
    assert (result.spend_at_risk <= evidence_inputs.spend).all()


def test_an_experiment_allows_a_verdict_on_an_intent_channel(evidence_inputs):
    result = assess_channels(replace(evidence_inputs, is_tested=np.arange(6) == 4))
    assert (result.evidence[4], result.verdicts[4]) == ("experiment", -1)


def test_priorities_without_spend_are_a_ranking(evidence_inputs):
    result = assess_channels(replace(evidence_inputs, spend=None))
    assert sorted(result.test_priorities) == list(range(6))
    assert np.isnan(result.spend_at_risk).all()


def test_no_verdict_if_only_the_share_among_marketing_channels_differs(evidence_inputs):
    last_touch = np.array([100, evidence_inputs.consensus.estimate[1] - 1, 900, 900, 900, 900])
    assert assess_channels(replace(evidence_inputs, last_touch=last_touch)).verdicts[1] == 0


def test_without_times_a_channel_that_opens_few_of_its_conversions_follows_intent():
    first_touch, shapley = np.array([40.0, 40, 100, 2]), np.array([100.0, 100, 120, 6])
    assert np.flatnonzero(flag_late_channels(build_flags(4), first_touch, shapley).follows_intent).tolist() == [1]

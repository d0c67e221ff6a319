import numpy as np
import pytest

from mta_duck.report.evidence import describe_next_test, describe_trust, describe_unjudged_channels
from tests.support.evidence import build_evidence


def test_every_marketing_channel_has_its_evidence_or_its_reason():
    assert list(describe_trust(build_evidence())) == [
        "Lift-tested: Email.",
        "Models agree: Display.",
        "Models disagree: Video.",
    ]
    assert list(describe_unjudged_channels(build_evidence())) == [
        "Not judged: Brand (mostly follows other visits); New (launched too recently)."
    ]


def test_long_next_test_is_followed_by_a_quicker_one():
    assert list(describe_next_test(build_evidence())) == [
        "Next lift test: Brand, which has 5,000 of spend at risk.",
        "Its credit is too small to confirm soon: holding out 50% of its users would take 200 days.",
        "Video is quicker to test.",
        "Hold out 25% of its users (about 1,200) for 28 days.",
    ]
    assert len(list(describe_next_test(build_evidence().drop("Brand")))) == 2


def test_next_test_without_spend_or_users_has_no_holdout():
    evidence = build_evidence().assign(spend_at_risk=np.nan, holdout_days=np.nan)
    assert list(describe_next_test(evidence)) == ["Next lift test: Brand, which has the widest range."]


@pytest.mark.parametrize("describe", [describe_trust, describe_unjudged_channels, describe_next_test])
@pytest.mark.parametrize("channels", [[], ["Direct"]])
def test_evidence_without_marketing_channels_has_no_description(describe, channels):
    assert list(describe(build_evidence().loc[channels])) == []

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mta_duck.report.verdict import INCONCLUSIVE, NEGLIGIBLE, OVER_RATED, UNDER_RATED, classify_gaps

REPLICATE_COUNT = 200
CRITICAL_T = stats.t.ppf(0.975, REPLICATE_COUNT)


def build_gaps(share, gap, margin):
    gaps = pd.DataFrame({"share": share, "gap": gap})
    return gaps.assign(
        last_touch_share=gaps["share"] + gaps["gap"], gap_low=gaps["gap"] - margin, gap_high=gaps["gap"] + margin
    )


def get_verdicts(gaps, conversions=1e6):
    return classify_gaps(gaps, conversions, REPLICATE_COUNT)["verdict"].sort_index()


def test_gap_is_material_only_if_significant_and_large():
    gaps = build_gaps(
        share=[0.2, 0.2, 0.2, 0.2, 0.6, 0.2],
        gap=[0.05, -0.05, 0.05, 0.002, 0.02, 0.0],
        margin=np.array([0.01, 0.01, 0.08, 0.0001, 0.001, 0.0]),
    )
    assert list(get_verdicts(gaps)) == [OVER_RATED, UNDER_RATED, INCONCLUSIVE, NEGLIGIBLE, NEGLIGIBLE, NEGLIGIBLE]


def test_channel_below_min_conversions_is_inconclusive():
    gaps = build_gaps(share=[0.01, 0.5], gap=[0.03, -0.1], margin=0.001)
    assert list(get_verdicts(gaps, conversions=200)) == [INCONCLUSIVE, UNDER_RATED]
    assert list(get_verdicts(gaps, conversions=10)) == [INCONCLUSIVE, INCONCLUSIVE]


def test_material_gaps_are_the_rejections_of_holms_procedure():
    t_values = np.linspace(-5, 5, 40)
    is_material = get_verdicts(build_gaps(0.025, 0.004 * t_values, 0.004 * CRITICAL_T)).isin([OVER_RATED, UNDER_RATED])
    p_values = 2 * stats.t.sf(abs(t_values), REPLICATE_COUNT)
    first_accepted = next(p for rank, p in enumerate(sorted(p_values)) if p > 0.05 / (len(p_values) - rank))
    expected = p_values < first_accepted
    assert list(is_material) == list(expected)
    assert 0 < expected.sum() < (abs(t_values) > CRITICAL_T).sum()


@pytest.mark.slow
def test_familywise_error_rate_holds_for_200_channels():
    rng = np.random.default_rng(0)
    noise = 0.001 * rng.standard_t(REPLICATE_COUNT, size=(100, 200))
    assert (abs(noise) > 0.001 * CRITICAL_T).any(axis=1).all()
    false_positive_count = sum(
        get_verdicts(build_gaps(0.005, gap, 0.001 * CRITICAL_T)).isin([OVER_RATED, UNDER_RATED]).any() for gap in noise
    )
    assert false_positive_count <= 10

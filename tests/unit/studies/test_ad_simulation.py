"""The simulated campaign against the paper's model."""

import numpy as np
import pytest
from scipy.special import ndtri

from mta_duck.studies.ad_simulation import campaign
from tests.support.ad_simulation import compute_misallocation


def test_set_probabilities_match_the_papers_correlated_normals():
    groups = np.array(campaign.GROUPS)
    covariance = np.where(groups[:, None] == groups, 0.4, 0.1) + 0.6 * np.eye(14)
    is_exposed = np.random.default_rng(0).multivariate_normal(np.zeros(14), covariance, 400_000) < ndtri(campaign.REACH)
    expected = (campaign.MEMBERSHIP.T * campaign.compute_set_probabilities()) @ campaign.MEMBERSHIP
    assert (
        np.abs(is_exposed.T.astype(float) @ is_exposed / len(is_exposed) - expected)
        < 4.5 * np.sqrt(expected / len(is_exposed))
    ).all()


def test_published_shares_differ_from_true_shares_by_the_expected_amount():
    assert compute_misallocation(campaign.PUBLISHED_MULTI_TOUCH) == pytest.approx(0.021, abs=5e-4)


def test_path_counts_sum_to_set_counts():
    sampled = campaign.draw_campaign(300_000, np.random.default_rng(0))
    paths = campaign.draw_paths(sampled, ">", np.random.default_rng(0)).to_pandas()
    sets = [sum(1 << campaign.CHANNELS.index(step) for step in path.split(">")) for path in paths.path]
    assert np.array_equal(np.bincount(sets, paths.total_conversions, 1 << 14), sampled.converting_count)
    assert np.array_equal(np.bincount(sets, paths.total_null, 1 << 14), sampled.non_converting_count)

"""The recovery of the simulated campaign's true shares."""

import numpy as np
import pytest

from mta_duck.config.settings import Settings
from mta_duck.methods import shapley
from mta_duck.studies.ad_simulation import campaign
from tests.support.ad_simulation import compute_misallocation
from tests.support.cohort_tables import build_dataset, get_conversions_by_channel


@pytest.mark.slow
def test_shapley_misallocates_under_one_and_a_half_percent_at_fifty_million_users():
    errors, names = [], np.array(campaign.CHANNELS, object)
    for seed in range(5):
        sampled = campaign.draw_campaign(50_000_000, np.random.default_rng(seed))
        sets = np.flatnonzero(sampled.converting_count + sampled.non_converting_count)
        dataset = build_dataset(
            [
                (
                    names[campaign.MEMBERSHIP[channel_set] > 0],
                    sampled.converting_count[channel_set],
                    sampled.non_converting_count[channel_set],
                )
                for channel_set in sets
            ]
        )
        credit = get_conversions_by_channel(shapley.fit(dataset, Settings.parse()), dataset)
        errors.append(compute_misallocation(np.array([credit[name] for name in names])))
    assert np.mean(errors) <= 0.015

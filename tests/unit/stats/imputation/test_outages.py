"""Outage detection on fixed counts."""

import numpy as np

from mta_duck.domain.incomplete_paths import UNKNOWN
from mta_duck.stats.arrays import Ragged
from mta_duck.stats.imputation.journeys import Journeys
from mta_duck.stats.imputation.outages import count_touches_by_level, find_outages

_ = UNKNOWN


def test_levels_with_different_channel_distributions_are_not_outages():
    """Home gets direct and search; the blog gets search and unknown touches, which are not missing direct ones."""
    states, pages = Ragged.from_rows([[0], [1], [1], [_], [2], [_]]), np.array([[0], [0], [1], [1], [2], [2]])
    journeys = Journeys(states, np.outer([5, 5, 5, 5, 20, 2], [100.0, 900]), pages, np.ones(3, bool))
    assert len(find_outages(journeys, count_touches_by_level(journeys)).levels) == 0

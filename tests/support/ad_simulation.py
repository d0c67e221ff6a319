"""The error of an attribution of the simulated campaign."""

import numpy as np

from mta_duck.studies.ad_simulation import campaign


def compute_misallocation(conversions):
    return np.abs(conversions / conversions.sum() - campaign.compute_true_shares()).sum() / 2

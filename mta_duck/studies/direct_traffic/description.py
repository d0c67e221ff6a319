"""Descriptive statistics of the journeys and their channels (Astapov 2021, Tables 1 and 2)."""

import numpy as np
import pandas as pd

from mta_duck.studies.direct_traffic.ground_truth import GroundTruth


def describe_journeys(truth: GroundTruth) -> pd.DataFrame:
    journeys, lengths = truth.counts.sum(axis=1), truth.touches.lengths
    converting_count, non_converting_count = truth.counts.sum(axis=0)
    statistics = {
        "journeys": journeys.sum(),
        "converting journeys": converting_count,
        "other journeys": non_converting_count,
        "conversion rate (%)": 100 * converting_count / journeys.sum(),
        "touches": journeys @ lengths,
        "mean touches": np.average(lengths, weights=journeys),
        "fewest touches": lengths.min(),
        "most touches": lengths.max(),
    }
    return pd.DataFrame({"figure": list(statistics), "value": np.array(list(statistics.values()), float)})


def describe_channels(truth: GroundTruth) -> pd.DataFrame:
    membership = truth.touches.to_matrix(len(truth.channels)).copy()
    membership.sum_duplicates()
    converting_count, non_converting_count = (membership.sign().T @ truth.counts).T
    return pd.DataFrame(
        {
            "channel": truth.channels,
            "journeys": converting_count + non_converting_count,
            "journey_share": (converting_count + non_converting_count) / truth.counts.sum(),
            "converting_journeys": converting_count,
            "conversion_rate": converting_count / (converting_count + non_converting_count),
        }
    )

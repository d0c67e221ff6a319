"""By-products of a Hawkes fit: how long each class's effect lasts, and which classes it leads to."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Floats
from mta_duck.stats.hawkes.model import HawkesModel
from mta_duck.stats.hawkes.visits import WINDOW_DAYS


@dataclass(frozen=True)
class Effects:
    """Direct effects of one touch, by class. `HawkesModel.classes` maps channel ids to classes."""

    triggered_visits: Floats  # (source classes, target classes)
    triggered_orders: Floats  # (source classes, target classes) the triggered visits that convert
    median_days: Floats  # (classes,) the age by which half of the effect has occurred; NaN without an effect
    p90_days: Floats  # (classes,) the same for 90%


def summarize_effects(model: HawkesModel) -> Effects:
    class_count = len(model.mark_mix)
    edges = np.append(0, WINDOW_DAYS).clip(max=model.end_day)  # no older touch was observed
    cumulative = np.pad((model.kernel_rates * np.diff(edges)).cumsum(1), ((0, 0), (1, 0)))
    counts = (cumulative[:, -1:] * model.mark_mix * model.signal_shares).reshape(class_count, class_count, 2)
    quantiles = np.array([np.interp(np.array([0.5, 0.9]) * row[-1], row, edges) for row in cumulative])
    quantiles[counts.sum((1, 2)) == 0] = np.nan
    return Effects(counts.sum(2), counts[..., 1], quantiles[:, 0], quantiles[:, 1])

"""The integral over time of each term's count, in days, up to the end of the data, which censors open journeys."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.hawkes.model import PERIOD_COUNT
from mta_duck.stats.hawkes.visits import HISTORY_LENGTH, MAX_USER_VISITS, WINDOW_DAYS, Sample


@dataclass(frozen=True)
class Exposures:
    """Weighted totals by group of users."""

    activity: Floats  # (groups, 2, statuses * periods)
    lifetime: Floats  # (groups, classes, statuses)
    windows: Floats  # (groups, classes, windows) cumulative over age


def sum_exposures(sample: Sample, classes: Ints, groups: Ints, group_count: int) -> Exposures:
    """`groups` has shape (visits,) and is constant within a user."""
    visits, days = sample.visits, sample.visits.days
    indexes = np.arange(len(visits))
    last_indexes = np.append(np.flatnonzero(visits.is_first)[1:] - 1, len(visits) - 1)[visits.user_indexes]
    end_days = np.where(visits.ranks[last_indexes] == MAX_USER_VISITS - 1, days[last_indexes], sample.end_day)

    def get_day_or_end(targets: Ints) -> Floats:
        return np.where(targets <= last_indexes, days[np.minimum(targets, last_indexes)], end_days)

    def sum_by_group(keys: Ints, key_count: int, values: Floats, weights: Floats = sample.weights) -> Floats:
        matrix = sparse.csr_array((weights, (groups * key_count + keys, indexes)), (group_count * key_count, len(days)))
        return (matrix @ values).reshape(group_count, key_count, -1)

    next_order_days = get_day_or_end(np.append(np.flatnonzero(visits.is_converting), len(days))[visits.order_indexes])
    customer_days = np.maximum(next_order_days[indexes - visits.ranks], days)
    eviction_days = get_day_or_end(indexes + HISTORY_LENGTH)

    edges = np.linspace(0, sample.end_day, PERIOD_COUNT + 1)
    starts, stops = np.stack([days, customer_days], 1), np.stack([customer_days, end_days], 1)
    by_period = (np.minimum(stops[..., None], edges[1:]) - np.maximum(starts[..., None], edges[:-1])).clip(0)
    by_status = (np.minimum(stops, eviction_days[:, None]) - starts).clip(0)
    by_window = np.minimum((np.minimum(next_order_days, eviction_days) - days)[:, None], WINDOW_DAYS)
    activity_weights = sample.weights * (visits.ranks <= HISTORY_LENGTH)
    visit_classes, class_count = classes[visits.channels], int(classes.max()) + 1
    return Exposures(
        sum_by_group(np.minimum(visits.ranks, 1), 2, by_period.reshape(len(days), -1), activity_weights),
        sum_by_group(visit_classes, class_count, by_status),
        sum_by_group(visit_classes, class_count, by_window),
    )

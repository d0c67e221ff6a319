"""Channel classes: frequent channels have their own parameters, and rare channels share one set."""

import numpy as np

from mta_duck.stats.arrays import Ints
from mta_duck.stats.hawkes.visits import UNKNOWN_CHANNEL, Sample

MAX_CHANNEL_CLASSES = 20
MIN_CLASS_VISITS = 100


def assign_classes(sample: Sample) -> Ints:
    """Return the class of each channel id. The last element is the class of UNKNOWN_CHANNEL, which is never pooled."""
    channels = sample.visits.channels
    counts = np.bincount(channels[channels != UNKNOWN_CHANNEL], minlength=sample.channel_count)
    frequent = np.argsort(-counts, kind="stable")[: min(MAX_CHANNEL_CLASSES, np.sum(counts >= MIN_CLASS_VISITS))]
    classes = np.full(sample.channel_count + 1, len(frequent))
    classes[np.sort(frequent)] = np.arange(len(frequent))
    classes[UNKNOWN_CHANNEL] = len(frequent) + 1
    return classes

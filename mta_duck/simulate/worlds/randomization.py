"""Seeded perturbation of a world's parameters."""

from dataclasses import replace
from typing import Any

import numpy as np

SIGMA = 0.6


def randomize_channels(channels: dict[str, Any], fields: tuple[str, ...], rng: np.random.Generator) -> dict[str, Any]:
    """Multiply the `fields` of each channel dataclass by independent log-normal factors of mean 1."""
    return {
        name: replace(channel, **{key: getattr(channel, key) * rng.lognormal(-(SIGMA**2) / 2, SIGMA) for key in fields})
        for name, channel in channels.items()
    }

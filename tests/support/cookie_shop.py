"""Simulated clicks and buys of a small shop, and study requests."""

import numpy as np
import pandas as pd

from mta_duck.studies.cookie_deletion import StudySettings
from mta_duck.studies.request import Request

START = pd.Timestamp("2026-03-01")


def to_timestamp(seconds):
    return START + pd.to_timedelta(seconds, "s")


def simulate_inputs(session_count=900, seed=0):
    """Gaps are multiples of 10 s, so clicks tie and coincide with expiries. Long sessions buy. Session 0 is a bot."""
    rng = np.random.default_rng(seed)
    lengths = np.concatenate([[700], rng.geometric(0.25, session_count - 1)])
    clicks, buys = [], []
    for session, length in enumerate(lengths):
        seconds = 3000 * session + np.cumsum(rng.choice([0, 10, 10, 20, 30, 50, 90, 200], length))
        items = rng.choice(rng.integers(0, 90, 1 + length // 2), length)
        categories = (items + rng.integers(0, 2, length)) % 25
        clicks += [
            (f"s{session}", t, f"o'{i}", f"{{{{ {c} }}}}") for t, i, c in zip(seconds, items, categories, strict=True)
        ]
        if rng.random() < (0.8 if length > 5 else 0.05):
            buys += [(f"s{session}", t) for t in rng.choice(seconds, rng.integers(1, 3)) + rng.choice([-5, 0, 5, 300])]
    clicks = pd.DataFrame(clicks, columns=["session_id", "timestamp", "item_id", "category"])
    buys = pd.DataFrame([*buys, ("never clicked", 0)], columns=["session_id", "timestamp"])
    return {
        name: rows.assign(timestamp=to_timestamp(rows["timestamp"]))
        for name, rows in {"clicks": clicks, "buys": buys}.items()
    }


def create_request(directory, inputs, **settings):
    return Request(inputs, StudySettings.parse(settings), directory, directory / "out")

"""The invariants of both imputers' output, on ordinary paths and edge cases."""

from dataclasses import replace

import numpy as np
import pytest

from mta_duck.config.settings import Settings
from mta_duck.domain.incomplete_paths import UNKNOWN, IncompletePaths
from mta_duck.imputers import imputed, mice
from mta_duck.stats.arrays import Ragged
from tests.support.hidden_traffic import THESIS_BLOCKED_CHANNELS, Scenario, mask_touches, simulate_users

pytestmark = [pytest.mark.parametrize("imputer", [imputed, mice]), pytest.mark.filterwarnings("error")]
_ = UNKNOWN
SETTINGS = Settings.parse({"imputations": 2, "mice_cycles": 2})


def build_paths(rows, converting_count, non_converting_count, levels=None):
    touches = Ragged.from_rows(rows)
    channels = tuple(f"c{n}" for n in range(touches.values.max() + 1))
    covariate_levels = np.zeros((len(touches.values), 0), int) if levels is None else np.array(levels)[:, None]
    counts = (
        np.broadcast_to(np.array(column, float), len(rows)) for column in (converting_count, non_converting_count)
    )
    return IncompletePaths(channels, touches, *counts, ("page",) * covariate_levels.shape[1], covariate_levels)


def build_many_channel_paths():
    rng = np.random.default_rng(0)
    values = np.where(rng.random(12_000) < 0.2, _, rng.integers(500, size=3000).repeat(4))
    return build_paths(values.reshape(-1, 4).tolist(), 1, 2, rng.integers(10_000, size=12_000))


EDGE_CASES = {
    "one channel": lambda: build_paths([[0], [0, _]], 1, 1),
    "only direct is known": lambda: replace(build_paths([[0], [0, _]], 1, 1), direct_channels=(0,)),
    "one known touch": lambda: build_paths([[0, _]], 1, 0),
    "only unknown journeys": lambda: build_paths([[0], [1], [_], [_, _, _]], [3, 1, 5, 2], [1, 4, 5, 0]),
    "no complete journey": lambda: build_paths([[0, _], [_, 1], [_, 2, _]], 10, 30, [0, 1, 0, 1, 2, 2, 0]),
    "no conversions": lambda: build_paths([[0, 1], [1, _]], 0, 9),
    "fractions": lambda: build_paths([[0, 1], [1, _], [_, 0, _]], [0.5, 1.9, 0.001], [0.25, 0, 7.3], [0, 1] * 3 + [0]),
    "a path with zero counts": lambda: build_paths([[0, 1], [1, _], [_, 0]], [2, 0, 1], [2, 0, 1]),
    "zero counts on every incomplete path": lambda: build_paths([[0, 1], [1, _]], [2, 0], [2, 0]),
    "zero counts on every path": lambda: build_paths([[0, 1], [1, _]], 0, 0, [0, 1, 0, 1]),
    "billions": lambda: build_paths([[0, 1, 2], [2, 1, 0, 0], [1, _], [_] * 20], 1e9 + 7, 3e12),
    "a long run": lambda: build_paths([[0, 1], [1, 1, 0], [0] + [_] * 1000 + [1]], 1, 2),
    "a long path": lambda: build_paths([[0, 1], [0, 1, _, 2] * 2500], 1, [5, 1e9]),
    "many channels and levels": build_many_channel_paths,
    "blockers": lambda: mask_touches(
        simulate_users(3000, 0), Scenario(((0.3, THESIS_BLOCKED_CHANNELS, 1),), 0.05, "eta", ("day", "page")), 0
    ),
}


@pytest.mark.parametrize("case", EDGE_CASES)
def test_draws_impute_every_unknown_touch_and_preserve_counts_and_known_touches(imputer, case):
    paths = EDGE_CASES[case]()
    has_unknown_touch = np.bincount(paths.touches.rows, paths.touches.values == UNKNOWN) > 0
    draws = imputer.impute(paths, SETTINGS).draws
    assert len(draws) == 2
    for draw in draws:
        assert set(draw.sources) == set(np.flatnonzero(has_unknown_touch))
        for sampled, expected_counts in (
            (draw.converting_count, paths.converting_count),
            (draw.non_converting_count, paths.non_converting_count),
        ):
            assert np.bincount(draw.sources, sampled, len(expected_counts)) == pytest.approx(
                expected_counts * has_unknown_touch, rel=1e-13
            )
            assert (sampled % 1 == 0).all() or (expected_counts % 1 != 0).any()
        recorded = paths.touches.take(draw.sources)
        assert (draw.touches.offsets == recorded.offsets).all()
        assert ((draw.touches.values == recorded.values) | (recorded.values == UNKNOWN)).all()
        assert 0 <= draw.touches.values.min() <= draw.touches.values.max() < len(paths.channels)
        rows = map(tuple, np.split(draw.touches.values, draw.touches.offsets[1:-1]))
        assert len(set(zip(draw.sources, rows, strict=True))) == len(draw.sources)
        assert len(draw.touches.values) < 1_100_000


@pytest.mark.parametrize("case", ["blockers", "many channels and levels", "no complete journey"])
def test_an_unknown_touch_is_never_drawn_as_true_direct(imputer, case):
    paths = replace(EDGE_CASES[case](), direct_channels=(0, 2))
    for draw in imputer.impute(paths, SETTINGS).draws:
        sampled = draw.touches.values[paths.touches.take(draw.sources).values == UNKNOWN]
        assert not np.isin(sampled, paths.direct_channels).any()


def test_draws_are_determined_by_the_seed(imputer):
    paths = EDGE_CASES["blockers"]()
    first, repeated, other = (
        imputer.impute(replace(paths), Settings.parse({"imputations": 2, "seed": seed}))
        .draws[1]
        .touches.values.tolist()
        for seed in (1, 1, 2)
    )
    assert first == repeated != other


def test_rare_channel_is_imputed_from_adjacent_touches(imputer):
    """Each journey has only one of 500 channels, most of which share a state."""
    paths = build_many_channel_paths()
    draw = imputer.impute(paths, SETTINGS).draws[0]
    imputed_channels = draw.touches.values.reshape(-1, 4)
    assert (imputed_channels == imputed_channels[:, :1]).all(axis=1).mean() > 0.8

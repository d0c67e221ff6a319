"""The cells of the experiment (Lim 2021, Figure 8)."""

from dataclasses import dataclass
from itertools import product

from mta_duck.studies.cookie_deletion.settings import StudySettings

# These settings choose the cells, and change no cell's result.
GRID_SETTINGS = frozenset({"grid", "rates", "patterns", "intensities", "seeds", "seed"})

_RATES = {"quick": [0.1, 0.5, 0.9], "full": [tenths / 10 for tenths in range(1, 10)]}
_SEED_COUNTS = {"quick": 5, "full": 20}


@dataclass(frozen=True)
class Cell:
    """One classifier to train. The seed draws the adopters and seeds CatBoost; the defaults are a baseline."""

    seed: int
    rate: float = 0.0
    pattern: str = "uniform"
    intensity: str = "none"


def get_seeds(settings: StudySettings) -> range:
    return range(settings.seed, settings.seed + (settings.seeds or _SEED_COUNTS[settings.grid]))


def get_baseline_cells(settings: StudySettings) -> list[Cell]:
    return [Cell(seed) for seed in get_seeds(settings)]


def get_treatment_cells(settings: StudySettings) -> list[Cell]:
    """Return the cells in an order that alternates slow and fast ones, to stabilize the estimated remaining time."""
    rates = sorted(map(float, settings.rates or _RATES[settings.grid]))
    factors = product(get_seeds(settings), settings.patterns, settings.intensities, rates)
    return [Cell(seed, rate, pattern, intensity) for seed, pattern, intensity, rate in factors]

"""The families of worlds, by name."""

import zlib
from dataclasses import dataclass

import numpy as np

from mta_duck.simulate.worlds.channel_sets import SET_WORLDS, SetWorld, simulate_set_world
from mta_duck.simulate.worlds.click_log import ClickLog
from mta_duck.simulate.worlds.latent_funnel import FUNNEL_WORLDS, FunnelWorld, simulate_funnel_world
from mta_duck.simulate.worlds.visit_parameters import VisitWorld
from mta_duck.simulate.worlds.visit_presets import VISIT_WORLDS
from mta_duck.simulate.worlds.visit_replay import simulate_visit_world

type World = VisitWorld | FunnelWorld | SetWorld

_INTENT_CHANNELS = ("Brand Search", "Retargeting", "Affiliates")
_WITH_INTENT = ("intent", "intent_twin", "combined", "latent_intent")


@dataclass(frozen=True)
class Family:
    name: str
    world: World

    @property
    def is_twin(self) -> bool:
        """Whether another family has the same log and a different truth."""
        return self.name.endswith("_twin")

    @property
    def has_true_shares(self) -> bool:
        return self.is_twin or not self.name.startswith("null_")

    @property
    def intent_channels(self) -> tuple[str, ...]:
        return tuple(name for name in _INTENT_CHANNELS if self.name in _WITH_INTENT and name in self.world.channels)


_WORLDS: dict[str, World] = {**VISIT_WORLDS, **SET_WORLDS, **FUNNEL_WORLDS}
FAMILIES = {name: Family(name, world) for name, world in _WORLDS.items()}


def simulate_world(name: str, user_count: int = 100_000, seed: int = 0, is_randomized: bool = True) -> ClickLog:
    """Simulate one world of the family `name`. Twins share a random stream, and other families do not."""
    rng = np.random.default_rng([seed, zlib.crc32(name.removesuffix("_twin").encode())])
    world = FAMILIES[name].world
    match world.randomize(rng) if is_randomized else world:
        case VisitWorld() as visit_world:
            return simulate_visit_world(visit_world, user_count, rng)
        case FunnelWorld() as funnel_world:
            return simulate_funnel_world(funnel_world, user_count, rng)
        case set_world:
            return simulate_set_world(set_world, user_count, rng)

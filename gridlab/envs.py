"""Importing this lets `gymnasium.make` make each bundled world, as "gridlab/cliff-walking-v0"."""

import gymnasium

from gridlab.formats.disk import PathName
from gridlab.formats.loading import BUNDLED, load
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.environment import environment_spec


def register(name: str, world: BaseWorld | PathName) -> None:
    """Let `gymnasium.make(name)` make a world, which may be given by its path or its bundled name."""
    spec = environment_spec(name, world if isinstance(world, BaseWorld) else load(world))
    gymnasium.registry[spec.id] = spec


for _name in BUNDLED:
    register(f"gridlab/{_name}-v0", _name)

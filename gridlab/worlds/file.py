"""The .gridlab file."""

import tomllib
from dataclasses import replace
from os import PathLike

from gridlab.worlds.base import BaseWorld
from gridlab.worlds.car_rental import CarRental
from gridlab.worlds.rock_paper_scissors import RockPaperScissors
from gridlab.worlds.world import World


def parse_world(text: str) -> BaseWorld:
    table = tomllib.loads(text)
    world: BaseWorld
    if "car_rental" in table:
        world = CarRental().with_parameters(**table["car_rental"])
    elif "rock_paper_scissors" in table:
        world = RockPaperScissors()
    else:
        world = World.from_map(table["map"], table.get("tiles"))
    world = world.with_rules(**table.get("rules", {}))
    return replace(
        world,
        title=table.get("title", ""),
        notes=table.get("notes", ""),
        run=table.get("run", {}),
        source=text,
    )


def save_world(world: BaseWorld, path: str | PathLike[str]) -> None:
    raise NotImplementedError

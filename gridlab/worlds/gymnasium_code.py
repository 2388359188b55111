"""The Gymnasium call that makes the same world, where FrozenLake can express it."""

from collections.abc import Iterator

import numpy as np

from gridlab.errors import InputError
from gridlab.mdp import DIRECTIONS
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rows import write_rows
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_LETTERS = {"floor": "F", "start": "S", "goal": "G", "hole": "H"}


def gymnasium_code(world: BaseWorld) -> str:
    """Python source that sets `env`. Raises InputError, naming all that FrozenLake can't express."""
    if not isinstance(world, World):
        raise _refusal(["a world that is not painted"])
    world.check()
    rules = world.rules
    tiles = [
        tile for tile, count in zip(world.tiles, np.bincount(world.cells.ravel()), strict=False) if count
    ]

    def rewards(*kinds: str) -> set[float]:
        return {
            rules.step_reward if tile.reward is None else tile.reward for tile in tiles if tile.kind in kinds
        }

    paid = {"goals": rewards("goal"), "holes": rewards("hole"), "floor cells": rewards("floor", "start")}
    moving = [tile for tile in tiles if tile.kind in ("floor", "start")]
    successes = {rules.success if tile.success is None else tile.success for tile in moving}
    unusual_rules = {
        "cells that differ in slipperiness": len(successes) > 1,
        "a bump reward": rules.bump_reward is not None and {rules.bump_reward} != paid["floor cells"],
        "goals that pay on exit": rules.terminal_reward == "exit",
        "fewer than four actions": rules.actions != DIRECTIONS,
    }
    misfits = [
        *dict.fromkeys(misfit for tile in tiles for misfit in _tile_misfits(tile)),
        *(f"{cells} with different rewards" for cells, amounts in paid.items() if len(amounts) > 1),
        *(misfit for misfit, is_present in unusual_rules.items() if is_present),
    ]
    if misfits:
        raise _refusal(misfits)

    letters = _LETTERS if world.where("start").any() else _LETTERS | {"floor": "S"}
    rows = write_rows(world.cells, [letters.get(tile.kind, "F") for tile in world.tiles])
    success = successes.pop()
    schedule = tuple(
        min(amounts, default=usual) for amounts, usual in zip(paid.values(), (1, 0, 0), strict=True)
    )
    # Gymnasium reads a list of single letters as one flat row.
    lines = [repr(list(row) if len(row) == 1 else row).replace("'", '"') for row in rows]
    arguments = [
        '"FrozenLake-v1"',
        "\n".join(["desc=[", *(f"        {line}," for line in lines), "    ]"]),
        f"is_slippery={success < 1}",
    ]
    if success not in (1, 1 / 3):
        arguments.append(f"success_rate={success!r}")
    if schedule != (1, 0, 0):
        arguments.append(f"reward_schedule={schedule!r}")
    arguments.append(f"max_episode_steps={rules.time_limit or -1}")
    is_recent = any(argument.startswith(("success_rate", "reward_schedule")) for argument in arguments)
    remark = "  # 1.2.1 or later" if is_recent else ""
    body = "".join(f"    {argument},\n" for argument in arguments)
    return f"import gymnasium as gym{remark}\n\nenv = gym.make(\n{body})\ngamma = {rules.gamma!r}\n"


def _tile_misfits(tile: Tile) -> Iterator[str]:
    if tile.kind not in _LETTERS:
        yield f"{tile.kind}s"
    elif tile.kind in ("floor", "start"):
        features = {"wind": any(tile.wind or ()), "reversed moves": tile.reversed, "aliases": tile.alias}
        yield from (feature for feature, present in features.items() if present)


def _refusal(misfits: list[str]) -> InputError:
    return InputError(
        f"Gymnasium's FrozenLake can't express {', '.join(misfits)}. "
        "Save the world and use gridlab.load(path).to_gymnasium(), which can."
    )

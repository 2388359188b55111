"""The policy that a run starts from, as its `policy` option describes it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.errors import InputError, unknown
from gridlab.mdp import ACTING, DIRECTIONS, Floats
from gridlab.options import Option
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

_CHANCE = Option("a chance", "Chance", "number", 0, "", 0, 1)


def first_policy(world: BaseWorld, options: Mapping[str, Any]) -> Floats | None:
    """[state, action] for the `policy` option, or None for uniform. Where it says nothing, it is uniform."""
    name, mdp = options.get("policy", "uniform"), world.mdp
    if not isinstance(name, str):
        from gridlab.formats.number_tables.policies import policy_from_object

        return policy_from_object(name, mdp)
    word = name if name in mdp.actions else name.strip().lower()
    if word == "uniform":
        return None
    allowed = mdp.allowed()
    if word == "random":
        lots = np.random.default_rng(options["seed"]).random(allowed.shape) + allowed
        weights = (lots == lots.max(axis=1, keepdims=True)).astype(float)
    elif word == "painted":
        weights = np.zeros(allowed.shape)
        if isinstance(world, World) and world.arrows is not None:
            weights[: mdp.cells] = world.arrows.reshape(-1, 1) == [
                DIRECTIONS.index(each) for each in mdp.actions
            ]
    elif word in mdp.actions:
        # Where the action is barred, as moving more cars than there are is, the nearest one stands in.
        distance = np.abs(np.arange(len(mdp.actions)) - mdp.actions.index(word)) + ~allowed * len(mdp.actions)
        weights = np.eye(len(mdp.actions))[distance.argmin(axis=1)]
    elif re.fullmatch(r"[\d./ ]+(,[\d./ ]+)+", word):
        weights = np.broadcast_to(_chances_from(word, mdp.actions), allowed.shape).copy()
    elif Path(name).suffix or Path(name).exists():
        from gridlab.formats.number_tables.policies import read_policy

        weights = read_policy(name, mdp)
    else:
        raise unknown("policy", name, ["uniform", "random", "painted", *mdp.actions])
    return completed(weights, world)


def _chances_from(text: str, actions: tuple[str, ...]) -> list[float]:
    """Each action's chance, from text such as '0.2, 0.8'."""
    chances = [_CHANCE.parse(part) for part in text.split(",")]
    if len(chances) != len(actions) or abs(sum(chances) - 1) > 0.02:
        raise InputError(f"give a chance for each of {', '.join(actions)}, adding up to 1, not {text!r:.60}")
    return chances


def completed(weights: Floats, world: BaseWorld) -> Floats:
    """A policy from weights: uniform where they name no action that can be taken."""
    allowed = world.mdp.allowed()
    weights = np.where(allowed & (world.mdp.model.role == ACTING)[:, None], np.nan_to_num(weights), 0)
    weights = np.where(weights.any(axis=1, keepdims=True), weights, allowed)
    policy: Floats = weights / weights.sum(axis=1, keepdims=True)
    return policy

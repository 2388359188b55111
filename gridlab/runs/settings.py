"""From a world's saved settings and the caller's options to the RunConfig that an algorithm starts from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlab.algorithms.catalogue import DEFAULT, OPTIONS, spec_named
from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, Script
from gridlab.errors import InputError, unknown, within
from gridlab.mdp import ACTING, DIRECTIONS, EXIT, Floats
from gridlab.options import Option, defaults, parse_options
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

if TYPE_CHECKING:
    from gridlab.runs.report import Report

_CHANCE = Option("a chance", "Chance", "number", 0, "", 0, 1)
_COUNTS = {"episodes", "steps"}


def resolve(
    world: BaseWorld, algorithm: str | AlgorithmSpec | None = None, /, **given: object
) -> tuple[AlgorithmSpec, dict[str, Any]]:
    """The algorithm and all of its options. The world's saved options are defaults for its algorithm."""
    if isinstance(algorithm, AlgorithmSpec):
        if algorithm.tape:  # it has run already
            return algorithm, dict(algorithm.tape.options)
        algorithm = algorithm.name
    saved = dict(world.run)
    with within("[run]"):
        saved_spec = spec_named(saved.pop("algorithm", algorithm if algorithm else DEFAULT))
    given = {name.rstrip("_"): value for name, value in given.items()}
    spec = _implied(saved_spec, given) if algorithm is None else spec_named(algorithm)
    own = {option.name for option in spec.options}
    with within("[run]"):
        known = OPTIONS | {option.name: option for option in saved_spec.options}
        saved = parse_options(known.values(), saved, "option")
    # An option that is given takes the place of a saved one that would clash with it, or stop the run sooner.
    ousted = {option.excludes for option in spec.options if option.excludes and given.get(option.name)}
    ousted |= _COUNTS if spec.learns and _COUNTS & given.keys() else set()
    kept = {name: value for name, value in saved.items() if name in own - ousted and spec is saved_spec}

    given = {name: value for name, value in given.items() if name in own or name != "seed"}
    if foreign := [name for name in given if name in OPTIONS and name not in own]:
        takes = ", ".join(sorted(own)) or "none"
        raise InputError(f"{spec.name} has no option {foreign[0]!r}; it takes {takes}")
    is_table = isinstance(given.get("policy"), np.ndarray | list | tuple | dict)
    table = {"policy": given.pop("policy")} if is_table else {}
    return spec, defaults(spec.options) | kept | parse_options(spec.options, given, "option") | table


def _implied(saved: AlgorithmSpec, given: Mapping[str, object]) -> AlgorithmSpec:
    """The world's own algorithm, unless that is a learner and the options can only mean value iteration."""
    planner = spec_named("value-iteration")
    fits, fits_planner = (
        given.keys() <= {option.name for option in spec.options} for spec in (saved, planner)
    )
    return planner if saved.learns and fits_planner and not fits else saved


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
        weights = np.broadcast_to(chances_from(word, mdp.actions), allowed.shape).copy()
    elif Path(name).suffix or Path(name).exists():
        from gridlab.formats.number_tables.policies import read_policy

        weights = read_policy(name, mdp)
    else:
        raise unknown("policy", name, ["uniform", "random", "painted", *mdp.actions])
    return completed(weights, world)


def chances_from(text: str, actions: tuple[str, ...]) -> list[float]:
    """Each action's chance, from text such as '0.2, 0.8'."""
    chances = [_CHANCE.parse(part) for part in text.split(",")]
    if len(chances) != len(actions) or abs(sum(chances) - 1) > 0.02:
        raise InputError(f"give a chance for each of {', '.join(actions)}, adding up to 1, not {text!r:.60}")
    return chances


def inherited_values(world: BaseWorld, earlier: Floats) -> Floats:
    """The finite values of a run on a world of the same shape, where they still mean something."""
    mdp = world.mdp
    values = np.zeros(mdp.states)
    values[: mdp.cells] = np.nan_to_num(earlier[: mdp.cells], posinf=0, neginf=0)
    values[mdp.model.role > EXIT] = 0
    return values


def inherited_policy(world: BaseWorld, earlier: "Report") -> Floats:
    mdp = world.mdp
    weights = np.zeros((mdp.states, len(mdp.actions)))
    if earlier.algorithm.mdp.actions == mdp.actions:
        weights[: mdp.cells] = earlier.policy(np.arange(mdp.cells))
    return completed(weights, world)


def inherited_learner(world: BaseWorld, earlier: Algorithm) -> Algorithm | None:
    """A copy of an algorithm that has a Q of its own for this world's actions. It holds no run before it."""
    if earlier.mdp.actions != world.actions or earlier.q(earlier.mdp.live[:1]) is None:
        return None
    twin = earlier.copy()
    twin.config = replace(twin.config, earlier=None)
    return twin


def inherited_script(world: BaseWorld, earlier: Script) -> Script:
    """The hand steps of an earlier run, without those on cells that no longer act."""
    role, steps = world.mdp.model.role, earlier.hand_steps.items()
    return Script(
        hand_steps={at: step for at, step in steps if step.state is None or role[step.state] <= EXIT}
    )


def completed(weights: Floats, world: BaseWorld) -> Floats:
    """A policy from weights: uniform where they name no action that can be taken."""
    allowed = world.mdp.allowed()
    weights = np.where(allowed & (world.mdp.model.role == ACTING)[:, None], np.nan_to_num(weights), 0)
    weights = np.where(weights.any(axis=1, keepdims=True), weights, allowed)
    policy: Floats = weights / weights.sum(axis=1, keepdims=True)
    return policy

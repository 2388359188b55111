"""Table worlds from Gymnasium's environments, and from pymdptoolbox's arrays."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gridlab.errors import InputError, within
from gridlab.mdp import DIRECTIONS, Floats
from gridlab.worlds.rules import Rules
from gridlab.worlds.table import Names, TableWorld, parse_start
from gridlab.worlds.transitions import END_NAME, Row, check_count, parse_cell

_ACTIONS = {
    "FrozenLakeEnv": DIRECTIONS,
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}
_NEVER_TABLES = tuple(
    f"gymnasium.envs.{part}" for part in ("box2d", "classic_control", "mujoco", "phys2d", "tabular")
)


def from_gymnasium(env: Any, **rules: object) -> TableWorld:
    """The table of an environment with `.P`, or of its id. The keywords are a world file's rules.

    States keep their numbers. One that only ever terminates in itself, for nothing, is terminal. Any other
    transition that is marked `terminated` leads to one more state, `end`.
    """
    env = _made(env) if isinstance(env, str) else env
    bare, spec = getattr(env, "unwrapped", env), getattr(env, "spec", None)
    title = spec.id if spec else type(bare).__name__
    if not hasattr(bare, "P"):
        raise InputError(f"{title} has no table of transitions, `.P`")
    P = {state: _numbered(offers, f"P[{state}]") for state, offers in _numbered(bare.P, "P").items()}
    check_count(
        sum(len(ways) for offers in P.values() for ways in offers.values() if hasattr(ways, "__len__"))
    )
    numbers = sorted({action for offers in P.values() for action in offers})
    known = _ACTIONS.get(type(bare).__name__, ())
    actions = dict(zip(numbers, known if len(known) == len(numbers) else map(str, numbers), strict=True))
    steps = {state: _steps(state, offers, actions) for state, offers in P.items()}
    letters, places = _map(bare, len(P))
    ends = {str(state): letters.get(str(state)) for state in P if all(map(_is_idle, steps[state]))}
    world = TableWorld(
        title=title,
        rules=Rules(time_limit=(spec and spec.max_episode_steps) or 0),
        rows=tuple(
            row._replace(next=END_NAME) if terminated and row.next not in ends else row
            for state in P
            for row, terminated in steps[state]
            if row.state not in ends
        ),
        terminal=tuple(name for name, letter in ends.items() if letter not in (b"G", b"H")),
        goals=tuple(name for name, letter in ends.items() if letter == b"G"),
        holes=tuple(name for name, letter in ends.items() if letter == b"H"),
        start=_first_states(bare),
        state_order=tuple(map(str, P)),
        action_order=tuple(actions.values()),
        places=places,
    ).with_rules(**rules)
    with within(title):
        world.check()
    return world


def installed_environments() -> list[str]:
    """The ids of Gymnasium's registered environments that have `.P`. Each that may have is made, to see."""
    import gymnasium

    found = []
    for name, spec in list(gymnasium.registry.items()):
        if spec.namespace != "gridlab" and not str(spec.entry_point).startswith(_NEVER_TABLES):
            with suppress(InputError), _made(name) as env:
                found += [name] if hasattr(env.unwrapped, "P") else []
    return found


def _made(name: str) -> Any:
    import gymnasium

    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name)
    except Exception as error:  # an environment's own code may raise anything
        raise InputError(f"can't make {name!r} with Gymnasium: {error}") from None


def _numbered(given: Any, what: str) -> dict[int, Any]:
    """A list, or a mapping from whole numbers, in their order."""
    if isinstance(given, list | tuple):
        return dict(enumerate(given))
    if not isinstance(given, Mapping) or not all(isinstance(key, int | np.integer) for key in given):
        raise InputError(f"{what} must be a list, or a dict whose keys are whole numbers")
    return {int(key): given[key] for key in sorted(given)}


def _steps(state: int, offers: Mapping[int, Any], actions: Mapping[int, str]) -> list[tuple[Row, bool]]:
    """A state's rows, each with whether it is marked `terminated`."""
    steps = []
    for action, ways in offers.items():
        with within(f"P[{state}][{action}]"):
            if not np.iterable(ways) or not all(
                isinstance(way, tuple | list) and len(way) == 4 for way in ways
            ):
                raise InputError(f"it must be a list of (chance, next, reward, terminated), not {ways!r:.60}")
            for chance, after, reward, terminated in ways:
                cells = map(parse_cell, ("next", "chance", "reward"), (after, chance, reward))
                steps.append((Row(str(state), actions[action], *cells), bool(terminated)))
    return steps


def _is_idle(step: tuple[Row, bool]) -> bool:
    row, terminated = step
    return terminated and row.next == row.state and row.reward == 0


def _map(env: Any, states: int) -> tuple[dict[str, bytes], dict[str, tuple[float, float]]]:
    """The states' letters and places, if it has a map like FrozenLake's with a cell for each."""
    desc = getattr(env, "desc", None)
    if not (
        isinstance(desc, np.ndarray) and desc.dtype.kind == "S" and desc.ndim == 2 and desc.size == states
    ):
        return {}, {}
    cells = {str(state): cell for state, cell in enumerate(np.ndindex(desc.shape))}
    places = {name: (float(column), float(row)) for name, (row, column) in cells.items()}
    return {name: bytes(desc[cell]) for name, cell in cells.items()}, places


def _first_states(env: Any) -> dict[str, float]:
    """From `initial_state_distrib`, or `isd` as Gym called it."""
    chances = np.ravel(getattr(env, "initial_state_distrib", getattr(env, "isd", [])))
    return parse_start({state: chances[state] for state in np.flatnonzero(chances).tolist()})


def from_arrays(P: Any, R: Any, **rules: object) -> TableWorld:
    """The table of `P[action, state, next]`, with `R[state, action]`, `R[action, state, next]` or `R[state]`.

    Each action's matrix may be sparse. A row of zeros bars the action there, as does a reward of −∞, and a
    state with no action is terminal. States and actions are named by their numbers.
    """
    moves = _matrices(P, "P")
    states, actions = moves[0].shape[0], len(moves)
    entries = [matrix.tocoo() for matrix in moves]
    action = np.repeat(np.arange(actions), [each.nnz for each in entries])
    state, after, chance = (
        np.concatenate([getattr(each, part) for each in entries]) for part in ("row", "col", "data")
    )
    reward = _rewards(R, entries, state, action)
    for what, wrong, numbers in (
        ("a chance from 0 to 1", ~((chance >= 0) & (chance <= 1 + 1e-9)), chance),
        ("a reward from -1e+12 to 1e+12", ~((np.abs(reward) <= 1e12) | np.isneginf(reward)), reward),
    ):
        for at in np.flatnonzero(wrong)[:1]:
            raise InputError(
                f"action {action[at]} from state {state[at]} to {after[at]} needs {what}, not {numbers[at]}"
            )
    order = np.argsort(state, kind="stable")
    order = order[np.isfinite(reward[order])]
    names: Names = tuple(map(str, range(max(states, actions))))
    named = ([names[each] for each in column[order].tolist()] for column in (state, action, after))
    world = TableWorld(
        rows=tuple(map(Row, *named, chance[order].clip(max=1).tolist(), reward[order].tolist())),
        terminal=tuple(names[each] for each in np.setdiff1d(np.arange(states), state[order])),
        state_order=names[:states],
        action_order=names[:actions],
    ).with_rules(**rules)
    world.check()
    return world


def _matrices(given: Any, name: str) -> list[Any]:
    """Each action's square matrix, as a sparse one of floats."""
    from scipy.sparse import csr_array

    layout = f"{name} must hold a square matrix of numbers for each action, as {name}[action, state, next]"
    try:
        arrays: list[Any] = [each if _is_sparse(each) else np.asarray(each, float) for each in given]
    except (TypeError, ValueError):
        raise InputError(layout) from None
    shapes = {each.shape for each in arrays}
    if len(shapes) != 1 or len(shape := min(shapes)) != 2 or not 0 < shape[0] == shape[1]:
        raise InputError(f"{layout}, not of shape {' and '.join(map(str, sorted(shapes)[:2])) or '()'}")
    if name == "P":
        check_count(
            sum(int(each.count_nonzero() if _is_sparse(each) else np.count_nonzero(each)) for each in arrays)
        )
    matrices = [csr_array(each).astype(np.float64) for each in arrays]
    for matrix in matrices:
        matrix.eliminate_zeros()
    return matrices


def _is_sparse(array: Any) -> bool:
    return hasattr(array, "tocoo")


def _rewards(R: Any, entries: list[Any], state: Any, action: Any) -> Floats:
    """The reward of each entry of P."""
    states, actions = entries[0].shape[0], len(entries)
    shapes = f"({states}, {actions}), ({actions}, {states}, {states}) or ({states},)"
    try:
        if not _is_sparse(R) and len(R) and (_is_sparse(R[0]) or np.ndim(R[0]) == 2):
            by_move = _matrices(R, "R")
            if (shape := (len(by_move), *by_move[0].shape)) == (actions, states, states):
                pairs = zip(by_move, entries, strict=True)
                return np.concatenate([paid[each.row, each.col] for paid, each in pairs if each.nnz])
        else:
            table = np.asarray(R.toarray() if _is_sparse(R) else R, float)
            if (shape := table.shape) in ((states,), (states, actions)):
                return np.asarray(table[state] if table.ndim == 1 else table[state, action])
    except (TypeError, ValueError):
        raise InputError(f"R must be an array of numbers of shape {shapes}") from None
    raise InputError(f"R must have the shape {shapes}, not {shape}")

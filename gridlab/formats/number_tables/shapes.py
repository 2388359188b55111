"""Which cell each entry of a table stands for, by the table's shape."""

import math

import numpy as np

from gridlab.errors import InputError
from gridlab.mdp import ACTING, MDP, VOID, Floats, States


def states_listed(shape: tuple[int, ...], mdp: MDP) -> States | None:
    """The states that entries of this shape stand for.

    A flat list may skip walls, or terminal cells too, or go on to the states that exits lead to. A table
    world's may leave out `end`, which Gymnasium's environments don't have.
    """
    sides = [side for side in shape if side != 1]
    if len(sides) > 1:
        return np.arange(mdp.cells) if sorted(sides) == sorted(mdp.shape) else None
    if (count := math.prod(shape)) == mdp.cells or count == mdp.states != mdp.cells * len(mdp.actions):
        return np.arange(count)
    role = mdp.model.role[: mdp.cells]
    but_the_end = np.not_equal(mdp.names, "end") if mdp.names else role != VOID
    choices = (np.flatnonzero(listed) for listed in (but_the_end, role == ACTING))
    return next((states for states in choices if len(states) == count), None)


def on_cells(numbers: Floats, mdp: MDP) -> Floats:
    """[cell, 1 or action], from numbers in any shape that fits the world."""
    shape, actions = numbers.shape, len(mdp.actions)
    layouts = [shape, shape[:-1]] if shape[-1:] == (actions,) else [shape]
    for count in (mdp.cells, mdp.states):
        if numbers.size == count * actions and shape and shape[0] in (numbers.size, actions, mdp.shape[0]):
            layouts.append((count,))
    for layout in layouts:
        if (states := states_listed(layout, mdp)) is not None:
            return spread(numbers.reshape(len(states), -1), states, mdp)
    raise wrong_shape(shape, mdp)


def spread(rows: Floats, states: States, mdp: MDP) -> Floats:
    """[cell, column], from a row for each of `states`. Other cells are nan."""
    table = np.full((mdp.states, rows.shape[1]), np.nan)
    table[states] = rows
    return table[: mdp.cells]


def wrong_shape(shape: tuple[int, ...], mdp: MDP) -> InputError:
    rows, columns = mdp.shape
    size = "×".join(f"{side:,}" for side in shape or (1,))
    world = f"{mdp.states:,} states" if mdp.names else f"{rows}×{columns} cells"
    return InputError(
        f"the table has {size} entries, but the world has {world}: give {mdp.cells:,} values "
        f"or actions, or {mdp.cells:,}×{len(mdp.actions)} Q-values or chances"
    )

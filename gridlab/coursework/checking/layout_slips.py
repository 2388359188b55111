"""Slips that only move a right table's numbers about: its rows and columns, or its order of actions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, permutations

import numpy as np

from gridlab.coursework.checking.marks import Slip
from gridlab.coursework.checking.options import AnswerKind
from gridlab.formats.number_tables.reading import CellTable
from gridlab.mdp import MDP

_USUAL_ORDERS = [
    tuple(order.split())
    for order in ("up right down left", "up down left right", "left right up down", "up down right left")
]


def layout_slip(
    table: CellTable, kind: AnswerKind, mdp: MDP, is_right: Callable[[CellTable], bool]
) -> Slip | None:
    """The likeliest such slip whose undoing makes the table right."""
    actions = mdp.actions
    usual = [tuple(action for action in order if action in actions) for order in _USUAL_ORDERS]
    usual = [order for order in usual if len(order) == len(actions)]
    others = list(permutations(actions)) if len(actions) <= 4 else [actions[::-1]]
    # On a symmetric world, a policy numbered in a usual order also looks transposed.
    mendings = chain(
        _reordered(table, kind, mdp, usual),
        _rearranged(table, mdp),
        _reordered(table, kind, mdp, [order for order in others if order not in usual]),
    )
    return next((slip for slip, mended in mendings if is_right(mended)), None)


def _rearranged(table: CellTable, mdp: MDP) -> Iterator[tuple[Slip, CellTable]]:
    """Each slip, and the table as it would be without it."""
    (rows, columns), numbers = mdp.shape, table.numbers
    grid, turned = numbers.reshape(rows, columns, -1), numbers.reshape(columns, rows, -1)
    for name, remark, mended in (
        ("transposed", "rows and columns are swapped", turned.swapaxes(0, 1)),
        ("upside-down", "row 0 should be the top row", grid[::-1]),
        ("mirrored", "column 0 should be on the left", grid[:, ::-1]),
        ("transposed", "it has a row for each action, not for each state", numbers.reshape(-1, mdp.cells).T),
    ):
        if mdp.names and name == "mirrored":
            remark = "its states are in the reverse order"
        slip = Slip(name, f"Your table is {name.replace('-', ' ')}: {remark}.")
        yield slip, replace(table, numbers=mended.reshape(numbers.shape))


def _reordered(
    table: CellTable, kind: AnswerKind, mdp: MDP, orders: list[tuple[str, ...]]
) -> Iterator[tuple[Slip, CellTable]]:
    """The same for orders of actions, unless the table says which is which."""
    if kind == "values" or table.named or table.action_numbers is not None:
        return
    for order in dict.fromkeys(order for order in orders if order != mdp.actions):
        places = [order.index(action) for action in mdp.actions]
        message = (
            f"Your actions are in another order: {', '.join(order)}. Here it is {', '.join(mdp.actions)}."
        )
        if table.numbers.shape[1] == 1:
            yield Slip("action-order", message), replace(table, action_numbers=np.array(places, np.float64))
        else:
            yield Slip("action-order", message), replace(table, numbers=table.numbers[:, places])

"""A policy from a file or an array: actions' names, arrows or numbers, or each action's chance."""

import numpy as np

from gridlab.errors import InputError, within
from gridlab.formats.disk import PathName
from gridlab.formats.number_tables.reading import CellTable, read_table, table_from_object
from gridlab.mdp import ACTING, MDP, Bools, Floats


def read_policy(path: PathName, mdp: MDP) -> Floats:
    """[state, action]. Where no action is taken, the file is ignored and the chances are even."""
    with within(path):
        return _policy_of(read_table(path, mdp), mdp)


def policy_from_object(table: object, mdp: MDP) -> Floats:
    """As `read_policy`, from an array, a list or a dictionary."""
    with within("policy"):
        return _policy_of(table_from_object(table, mdp), mdp)


def _policy_of(table: CellTable, mdp: MDP) -> Floats:
    rows, columns = mdp.shape
    if min(rows, columns) > 1 and rows != columns and table.shape[:2] == (columns, rows):
        raise InputError(f"the policy has {columns}×{rows} cells, but the world has {rows}×{columns}")
    chances = table.as_policy(mdp)
    if chances is None:
        raise InputError(
            f"this is not a policy: give each {mdp.noun} an action ({', '.join(mdp.actions)}), "
            f"its number from 0 to {len(mdp.actions) - 1}, or chances that add up to 1"
        )
    _refuse_any(np.isnan(chances), mdp, "has no action")
    _refuse_any((chances > 0) & ~mdp.allowed()[: mdp.cells], mdp, "takes an action that is not allowed there")
    return policy_by_state(chances, mdp)


def policy_by_state(chances: Floats, mdp: MDP) -> Floats:
    """[state, action] from rounded chances by cell. They are even where no allowed action is given."""
    allowed, ones = mdp.allowed(), np.ones(len(mdp.actions))
    weights = np.zeros(allowed.shape)
    is_taken = (chances > 0) & allowed[: mdp.cells] & (mdp.model.role[: mdp.cells] == ACTING)[:, None]
    np.copyto(weights[: mdp.cells], chances, where=is_taken)
    unset = weights @ ones == 0
    weights[unset] = allowed[unset]
    policy: Floats = weights / (weights @ ones)[:, None]
    return policy


def _refuse_any(faulty: Bools, mdp: MDP, fault: str) -> None:
    if (cells := faulty.any(axis=1) & (mdp.model.role[: mdp.cells] == ACTING)).any():
        raise InputError(f"{mdp.noun} {mdp.place_name(int(cells.argmax()))} {fault}")

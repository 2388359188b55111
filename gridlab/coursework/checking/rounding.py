"""How far a table of values or Q-values may have been rounded."""

from dataclasses import replace

import numpy as np

from gridlab.coursework.checking.answer_key import largest, state_values
from gridlab.coursework.checking.backups import Backup
from gridlab.formats.number_tables.precision import UNROUNDED, precision_of
from gridlab.formats.number_tables.reading import CellTable
from gridlab.mdp import ACTING, MDP, VOID


def is_untouched(table: CellTable, mdp: MDP) -> bool:
    """Whether every acting cell still holds 0."""
    return not np.nan_to_num(table.numbers[mdp.model.role[: mdp.cells] == ACTING]).any()


def readings(table: CellTable, mdp: MDP) -> list[CellTable]:
    """The table at each precision that it may have, the finer first. Zeros are never rounded numbers.

    A rounding that keeps fewer than two digits, or that is coarser than the numbers are written, is in
    doubt: a slip that gives the very numbers is likelier. So a finer reading comes before it.
    """
    if table.named:
        return [table]
    exact, acting = replace(table, precision=UNROUNDED), mdp.model.role[: mdp.cells] == ACTING
    if not state_values(table, Backup(mdp))[: mdp.cells][acting].any():
        return [exact]
    numbers = table.numbers[mdp.model.role[: mdp.cells] != VOID]
    top, written, own = largest(table.numbers[acting]), table.precision, precision_of(numbers)
    first = table if top > 9.5 * written.unit else exact
    if written.decimals > max(own.decimals, 1) and len(np.unique(abs(numbers))) < 5:
        return [first]  # 0.5000 and 1.0000 are too few to show that their zeros are padding
    while largest(numbers) < (1.5 if own.decimals >= 0 else 9.5) * own.unit:
        own = own._replace(decimals=own.decimals + 1)
    return [first] if own == first.precision else [first, replace(table, precision=own)]

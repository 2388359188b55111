"""What the searches for the cause of a planner's wrong table share."""

from collections.abc import Callable

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, largest, state_values
from gridlab.coursework.checking.backups import Backup
from gridlab.coursework.checking.options import AnswerKind
from gridlab.formats.number_tables.reading import CellTable
from gridlab.kernels.bellman import q_table
from gridlab.mdp import ACTING, States
from gridlab.runs.frame import Frame

_ORDINARY_THETA = 1e-3
_MOST_SWEEPS = 3000
_MOST_BACKUPS = 20_000_000


class TableSearch:
    """A search for the cause of a table that differs from a planner's answer at `frame`."""

    def __init__(
        self,
        frame: Frame,
        truth: AnswerKey | None,
        table: CellTable,
        kind: AnswerKind,
        progress: Callable[[float], None],
    ) -> None:
        """`truth` is where the sweeps lead, if the table is to be compared with that."""
        self._frame, self._truth, self._table, self._kind = frame, truth, table, kind
        self._options, self._progress = frame.algorithm.config.options, progress
        self._key = truth or AnswerKey.of(frame)


def ordinary_theta(truth: AnswerKey) -> float:
    """10⁻³, scaled down where no reward reaches 1, or no value 0.1, as beside a pit that is easy to avoid."""
    model = truth.mdp.model
    reward = largest(model.action_reward) + largest(model.outcome_reward)
    return _ORDINARY_THETA * min(1, reward, 10 * largest(truth.values[: truth.mdp.cells][truth.acting]))


def most_sweeps(key: AnswerKey) -> int:
    """How many sweeps a search may try."""
    return min(_MOST_SWEEPS, _MOST_BACKUPS // key.mdp.model.successor.size)


def residual(table: CellTable, kind: AnswerKind, backup: Backup, cells: States | None = None) -> float:
    """The most that one backup would change a number of these acting cells, or of any."""
    mdp, values = backup.mdp, state_values(table, backup)
    acting = np.flatnonzero(mdp.model.role == ACTING) if cells is None else cells
    new = backup(values, acting)[:, None] if kind == "values" else q_table(mdp, values, acting)
    with np.errstate(invalid="ignore"):
        return largest(new - table.numbers[acting])

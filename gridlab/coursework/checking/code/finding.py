"""What the check of a program found, before it is put into words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.coursework.checking.answer_key import AnswerKey
from gridlab.coursework.checking.marks import Slip
from gridlab.formats.number_tables.precision import UNROUNDED
from gridlab.formats.number_tables.reading import CellTable
from gridlab.mdp import MDP, Floats
from gridlab.programs.recording import Recording, Table

SHARE = 2e-6
"""Of the terms behind a number: how far a write may be off, which covers sums in single precision."""


class WrongWrite(NamedTuple):
    place: int | None
    """Its index in the recording's writes. None for an update that was left out."""
    state: int
    difference: str
    """What was written and what should have been, in a sentence."""
    should: float | None = None
    arithmetic: Explanation | None = None
    step: int = 0
    line: int = 0
    """For an update that was left out, the line that makes the others, if it is known."""


class Judgement(NamedTuple):
    right: bool | None
    """None if gridlab can't tell."""
    remark: str
    key: AnswerKey
    table: Table | None = None
    """The one that holds the result."""
    slip: Slip | None = None
    write: WrongWrite | None = None


def cell_table(numbers: Floats, mdp: MDP) -> CellTable:
    """A program's table as an answer, in which an entry that was never made is 0."""
    numbers = np.where(np.isnan(numbers), 0, numbers)[: mdp.cells]
    return CellTable(numbers, UNROUNDED, numbers.shape)


def chances_of(numbers: Floats, mdp: MDP) -> Floats:
    """[state, action] from a policy's chances or actions' numbers, as the environment takes them."""
    by_action = numbers.shape[1] > 1
    return mdp.as_taken(
        np.nan_to_num(numbers) if by_action else 1.0 * (numbers == np.arange(len(mdp.actions)))
    )


def policy_table(numbers: Floats, mdp: MDP) -> CellTable:
    return replace(cell_table(chances_of(numbers, mdp), mdp), named=True)


def entry_name(recording: Recording, table: Table, state: int, action: int) -> str:
    """Such as '(2, 3)', or '↑ up in (2, 3)'."""
    mdp = recording.world.mdp
    return (
        f"{mdp.action_title(action)} in {mdp.place_name(state)}" if table.width > 1 else mdp.place_name(state)
    )


def results(recording: Recording, *kinds: str) -> list[Table]:
    """The tables of these kinds that were returned, or else all of them."""
    tables = [table for table in recording.tables if table.kind in kinds]
    return [table for table in tables if table.returned] or tables

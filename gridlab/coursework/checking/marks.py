"""What a check found, before it is put into words."""

from typing import NamedTuple

from gridlab.coursework.checking.answer_key import AnswerKey
from gridlab.coursework.checking.options import AnswerKind
from gridlab.formats.number_tables.reading import CellTable
from gridlab.mdp import Bools


class Slip(NamedTuple):
    name: str
    message: str


class Marks(NamedTuple):
    """A table, read as one kind of answer and compared with a key."""

    table: CellTable
    kind: AnswerKind
    key: AnswerKey
    wrong: Bools
    """[cell]"""
    slip: Slip | None = None
    remark: str = ""
    """Sentences on the rule that applied, or on how sure the slip is."""
    theta: float | None = None
    by_earnings: bool = False
    """Whether the table was judged by what its greedy policy earns, and not by its numbers."""

    @property
    def right(self) -> bool:
        return not self.wrong.any()

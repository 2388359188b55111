"""The rows of a table world, their limits, and their cells as people type them."""

import math
import re
from fractions import Fraction
from typing import Any, NamedTuple
from unicodedata import normalize

from gridlab.errors import InputError, unknown
from gridlab.options import Option

MAX_TRANSITIONS = 1_000_000
MAX_PAIRS = 10_000_000
"""The most states × actions, since Q and a policy have a number for each."""
MAX_NAME = 200
END_NAME = "end"
"""The state that is terminal without being listed."""

_NUMBERS = {
    "chance": Option("a chance", "", "number", 0, "", 0, 1),
    "reward": Option("a reward", "", "number", 0, ""),
}


class Row(NamedTuple):
    """One way in which an action can turn out."""

    state: str
    action: str
    next: str
    chance: float
    reward: float


COLUMNS = Row._fields


def check_count(transitions: int) -> None:
    if transitions > MAX_TRANSITIONS:
        raise InputError(f"the table has too many transitions; the limit is {MAX_TRANSITIONS:,}")


def parse_name(given: object, what: str = "a state") -> str:
    """A name, with any run of spaces as one. A whole number is a name too."""
    if isinstance(given, bool) or not (isinstance(given, str) or hasattr(given, "__index__")):
        raise InputError(f"{what} is named by text or a whole number, not {given!r:.60}")
    if not (name := " ".join(normalize("NFC", str(given)).split())):
        raise InputError(f"{what} needs a name")
    if len(name) > MAX_NAME:
        raise InputError(f"a name can have at most {MAX_NAME} characters, not {len(name):,}")
    return name


def parse_cell(column: str, given: object) -> Any:
    """The checked value of one of COLUMNS. A number may be typed as 0.7, 0,7, 7/10 or 70%."""
    if column not in COLUMNS:
        raise unknown("column", column, COLUMNS)
    if column not in _NUMBERS:
        return parse_name(given, {"state": "a state", "action": "an action"}.get(column, "the next state"))
    if isinstance(given, str):
        if not (given := given.strip()):
            raise InputError(f"the {column} is missing")
        if found := re.fullmatch(r"([-−+]?\d*)[.,]?(\d*)\s*%", given):
            given = f"{found[1]}.{found[2]}e-2"
    return _NUMBERS[column].parse(given) + 0.0


def parse_row(cells: Any) -> Row:
    """A row from its five cells."""
    if isinstance(cells, str) or not hasattr(cells, "__len__") or len(cells) != len(COLUMNS):
        raise InputError(f"a row is ({', '.join(COLUMNS)}), not {cells!r:.60}")
    return Row(*map(parse_cell, COLUMNS, cells))


def cell_text(value: str | float) -> str:
    """A cell as it would be typed, which reads back the same: 2, 0.7 or 1/3."""
    if isinstance(value, str):
        return value
    text = repr(float(value)).removesuffix(".0")
    if (
        len(text) > 12
        and math.isfinite(value)
        and float(ratio := Fraction(value).limit_denominator(1000)) == value
    ):
        return str(ratio)
    return text

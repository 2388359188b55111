"""Values, Q-values or a policy as people print or save them, laid out on a world's cells."""

import io
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.collector import uncollected
from gridlab.errors import InputError
from gridlab.formats.disk import PathName, decode, read_bytes
from gridlab.formats.table_text import BLANK, Entries, split_table
from gridlab.mdp import ACTING, ARROWS, MDP, VOID, Floats
from gridlab.worlds.rows import ARROW_SYMBOLS

MAX_TABLE_BYTES = 200_000_000
_CHARACTERS_AN_ENTRY = 50
_SPARE_CHARACTERS = 1_000_000

_SPELLINGS = {
    direction: (direction, direction[0], compass, key, ARROWS[direction], *more)
    for direction, compass, key, more in zip(
        ARROWS, ("west", "south", "east", "north"), ARROW_SYMBOLS, ("⬅◀", "⬇▼", "➡▶", "⬆▲"), strict=True
    )
}


@dataclass(frozen=True, eq=False)
class CellTable:
    """One number for each cell, or one for each of its actions. What was left blank is nan."""

    numbers: Floats
    """[cell, 1 or action]"""
    slack: Floats
    """How far rounding may have moved each number."""
    shape: tuple[int, ...]
    """As it was written."""
    decimals: int
    """The most that any number was written with."""
    named: bool = False
    """Whether it was written as actions' names or arrows. `numbers` then shares 1 among those named."""

    def as_policy(self, mdp: MDP) -> Floats | None:
        """[cell, action], if it can be read as actions' names, numbers or chances."""
        acting = mdp.model.role[: mdp.cells] == ACTING
        numbers = self.numbers
        if self.named:
            return numbers
        if numbers.shape[1] > 1:
            totals, slack = numbers.sum(axis=1), self.slack.sum(axis=1) * (self.decimals > 0)
            uneven = (abs(totals - 1) > slack + 1e-6) | (totals == 0)
            return None if (uneven | (numbers < 0).any(axis=1))[acting].any() else numbers
        for labels in (_numeric_names(mdp), np.arange(len(mdp.actions))):
            chosen = numbers == labels
            if len(labels) and (chosen.any(axis=1) | np.isnan(numbers[:, 0]))[acting].all():
                return np.where(chosen.any(axis=1, keepdims=True), chosen, np.nan)
        return None


def _numeric_names(mdp: MDP) -> NDArray[Any]:
    """Car rental's actions are named by numbers."""
    return np.array([int(name) for name in mdp.actions if name.lstrip("-").isdigit()])


def read_table(path: PathName, mdp: MDP) -> CellTable:
    data = read_bytes(path, MAX_TABLE_BYTES)
    if data.startswith(b"\x93NUMPY"):
        return table_from_array(_npy(data), mdp)
    if data.startswith(b"PK\3\4"):
        raise InputError("this is an archive or a workbook; save the one table as CSV or with numpy.save")
    return parse_table(decode(data), mdp)


def _npy(data: bytes) -> NDArray[Any]:
    """The array is a view of the bytes, so a header can't ask for more memory than the file holds."""
    file = io.BytesIO(data)
    try:
        formats = np.lib.format
        header = (
            formats.read_array_header_1_0
            if formats.read_magic(file)[0] == 1
            else formats.read_array_header_2_0
        )
        shape, by_columns, dtype = header(file)
        if not dtype.hasobject:
            flat = np.frombuffer(data, dtype, math.prod(shape), file.tell())
            return flat.reshape(shape, order="F" if by_columns else "C")
    except Exception:  # numpy's header parser fails in many ways
        raise InputError("this .npy file is damaged or cut short") from None
    raise InputError("this .npy file holds pickled objects, which are never loaded; save an array of numbers")


def table_from_array(array: NDArray[Any], mdp: MDP) -> CellTable:
    if array.size > mdp.cells * len(mdp.actions):
        raise _misfit(array.shape, mdp)
    if array.dtype.kind in "US":
        return parse_table(str(array.tolist()), mdp)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the array must hold real numbers, not {array.dtype}")
    finite = array[np.isfinite(array)].astype(np.float64)
    noise = abs(finite) * (np.finfo(array.dtype).eps if array.dtype.kind == "f" else 0)
    with np.errstate(all="ignore"):
        rounded = (d for d in range(9) if (abs(finite.round(d) - finite) <= noise).all())
        decimals = next(rounded, 17)
    return _on_cells(array.astype(np.float64), np.full(array.shape, 0.5 * 10.0**-decimals), decimals, mdp)


@uncollected()
def parse_table(text: str, mdp: MDP) -> CellTable:
    limit = _SPARE_CHARACTERS + _CHARACTERS_AN_ENTRY * mdp.cells * len(mdp.actions)
    if len(text) > limit:
        raise InputError(
            f"the text is too long to be a table for this world: the limit is {limit:,} characters"
        )
    words = _action_words(mdp)
    entries = split_table(text, mdp, lambda word: _actions_in(word, words))
    return _from_entries(entries, mdp)


def _action_words(mdp: MDP) -> dict[str, str]:
    """Every spelling of an action, and its name."""
    if set(mdp.actions) <= set(_SPELLINGS):
        return {word: name for name, words in _SPELLINGS.items() for word in words}
    return {word: name for name in mdp.actions if name.isalpha() for word in (name, name[0])}


def _actions_in(entry: str, words: dict[str, str]) -> list[str]:
    """The actions in 'left', 'left/up' or '←↑'; none if the entry is anything else."""
    parts = re.split(r"[/+ ]+", entry)
    if all(part in words for part in parts):
        return [words[part] for part in parts]
    if BLANK.fullmatch(entry):
        return []
    if any(sign in words for sign in entry) and all(sign in words or BLANK.fullmatch(sign) for sign in entry):
        return [words[sign] for sign in entry if sign in words]
    return []


def _from_entries(entries: Entries, mdp: MDP) -> CellTable:
    words = _action_words(mdp)
    others = {word for word in entries.words if not word[-1:].isdigit()}
    if any(_actions_in(word, words) for word in others):
        return _from_names(entries, words, mdp)
    blank = {word for word in others if BLANK.fullmatch(word)}
    written = ["nan" if word in blank else word for word in entries.words]
    numbers = np.array([_fraction(word) if "/" in word else float(word) for word in written])
    slack, decimals = _rounding(written, numbers)
    return _on_cells(numbers.reshape(entries.shape), slack.reshape(entries.shape), decimals, mdp)


def _fraction(word: str) -> float:
    above, _, below = word.partition("/")
    return float(above) / float(below)


def _rounding(written: list[str], numbers: Floats) -> tuple[Floats, int]:
    """Each number's slack, and the table's decimals.

    Printing drops trailing zeros, so -3. beside -2.44 means -3.00. A table is rounded either to so many
    decimals or to so many digits, and its longest numbers show how many.
    """
    finite = np.isfinite(numbers)
    if not finite.any():
        return np.zeros(len(numbers)), 0
    mantissas = [word.partition("e") for word in written]
    places = np.array(
        [
            17.0 if "/" in digits else len(digits.partition(".")[2]) - float(power or 0)
            for digits, _, power in mantissas
        ]
    ).clip(-300, 300)
    sized = finite & (numbers != 0)
    leading = np.floor(np.log10(abs(numbers), where=sized, out=np.full(len(numbers), -np.inf))) + 1
    decimals = max(int(places[finite].max()), 0)
    digits = (leading + places)[sized].max(initial=1)
    return 0.5 * 10.0 ** np.minimum(np.maximum(-decimals, leading - digits), -places), decimals


def _from_names(entries: Entries, words: dict[str, str], mdp: MDP) -> CellTable:
    written, shape = entries.words, entries.shape
    if len(written) != mdp.cells and sum(map(len, written)) == mdp.cells:  # arrows run together
        written, shape = list("".join(written)), (len(written), len(written[0]))
        shape = shape if math.prod(shape) == mdp.cells else (mdp.cells,)
    chances = {}
    for word in dict.fromkeys(written):
        named = set(_actions_in(word, words))
        if not named and not BLANK.fullmatch(word):
            raise InputError(f"{word!r:.40} is not an action; the actions are {', '.join(mdp.actions)}")
        if missing := named - set(mdp.actions):
            raise InputError(f"this world has no action {min(missing)}; it has {', '.join(mdp.actions)}")
        chances[word] = [(action in named) / len(named) if named else np.nan for action in mdp.actions]
    cells = _cells_listed(shape, mdp)
    if cells is None:
        raise _misfit(shape, mdp)
    numbers = np.full((mdp.cells, len(mdp.actions)), np.nan)
    numbers[cells] = [chances[word] for word in written]
    return CellTable(numbers, np.zeros_like(numbers), shape, 0, named=True)


def _cells_listed(shape: tuple[int, ...], mdp: MDP) -> NDArray[Any] | None:
    """The cells that entries of this shape stand for. A flat list may skip walls, or terminal cells too."""
    sides = [side for side in shape if side != 1]
    if len(sides) > 1:
        return np.arange(mdp.cells) if sorted(sides) == sorted(mdp.shape) else None
    role = mdp.model.role[: mdp.cells]
    choices = (np.flatnonzero(listed) for listed in (role <= VOID, role != VOID, role == ACTING))
    return next((cells for cells in choices if len(cells) == math.prod(shape)), None)


def _on_cells(numbers: Floats, slack: Floats, decimals: int, mdp: MDP) -> CellTable:
    shape, actions = numbers.shape, len(mdp.actions)
    layouts = [shape, shape[:-1]] if shape[-1:] == (actions,) else [shape]
    if numbers.size == mdp.cells * actions and shape and shape[0] in (numbers.size, actions, mdp.shape[0]):
        layouts.append((mdp.cells,))
    for layout in layouts:
        if (cells := _cells_listed(layout, mdp)) is not None:
            placed = np.full((2, mdp.cells, numbers.size // len(cells)), np.nan)
            placed[:, cells] = np.reshape([numbers, slack], (2, len(cells), -1))
            return CellTable(placed[0], np.nan_to_num(placed[1]), shape, decimals)
    raise _misfit(shape, mdp)


def _misfit(shape: tuple[int, ...], mdp: MDP) -> InputError:
    rows, columns = mdp.shape
    size = "×".join(f"{side:,}" for side in shape or (1,))
    return InputError(
        f"the table has {size} entries, but the world has {rows}×{columns} cells: give {mdp.cells:,} values "
        f"or actions, or {mdp.cells:,}×{len(mdp.actions)} Q-values or chances"
    )

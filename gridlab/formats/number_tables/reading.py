"""Values, Q-values or a policy as people print or save them, laid out on a world's cells."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.collector import uncollected
from gridlab.errors import InputError
from gridlab.formats.disk import PathName, decode, read_bytes
from gridlab.formats.number_tables.action_words import BLANK, ActionWords
from gridlab.formats.number_tables.labelled_text import dictionary_entries, headed_entries, labelled_entries
from gridlab.formats.number_tables.legends import Legend, split_legend
from gridlab.formats.number_tables.precision import UNROUNDED, Precision, written_precision
from gridlab.formats.number_tables.shapes import on_cells, spread, states_listed, wrong_shape
from gridlab.formats.number_tables.state_names import named_entries
from gridlab.formats.number_tables.text import (
    Entries,
    has_lists,
    headings_and_rows,
    list_entries,
    plain_text,
    row_entries,
)
from gridlab.mdp import ACTING, MDP, Floats

MAX_TABLE_BYTES = 200_000_000
_CHARACTERS_AN_ENTRY = 50
_SPARE_CHARACTERS = 1_000_000


@dataclass(frozen=True, eq=False)
class CellTable:
    """One number for each cell, or one for each of its actions. What was left blank is nan."""

    numbers: Floats
    """[cell, 1 or action]"""
    precision: Precision
    shape: tuple[int, ...]
    """As it was written."""
    named: bool = False
    """Whether it was written as actions' names or arrows. `numbers` then shares 1 among those named."""
    action_numbers: Floats | None = None
    """[action]: the number that a legend or a heading gave it, or nan."""

    def as_policy(self, mdp: MDP) -> Floats | None:
        """[cell, action], if it can be read as actions' names, numbers or chances. A blank cell is nan."""
        numbers = self.numbers
        if self.named:
            return numbers
        blank = np.asarray(np.isnan(numbers).all(axis=1, keepdims=True))
        filled = (mdp.model.role[: mdp.cells] == ACTING) & ~blank[:, 0]
        if numbers.shape[1] > 1:
            chances = np.nan_to_num(numbers, posinf=-1, neginf=-1).clip(-1, 2)
            slack = self.precision.unit / 2 * numbers.shape[1] if self.precision.decimals > 0 else 0
            totals = chances.sum(axis=1)
            uneven = (abs(totals - 1) > slack + 1e-6) | (totals == 0) | (chances < 0).any(axis=1)
            return None if uneven[filled].any() else np.where(blank, np.nan, chances)
        # Car rental's actions are named by numbers, as are the gambler's.
        names = np.array([int(name) for name in mdp.actions if name.lstrip("-").isdigit()])
        usual = (names, np.arange(len(mdp.actions)))
        for labels in usual if self.action_numbers is None else (self.action_numbers,):
            chosen = numbers == labels
            if len(labels) == len(mdp.actions) and chosen.any(axis=1)[filled].all():
                if mdp.names and labels is not names:  # as a table world's Gymnasium environment takes them
                    chosen = mdp.as_taken(chosen.astype(np.float64))
                return np.where(chosen.any(axis=1, keepdims=True), chosen, np.nan)
        return None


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
    if array.size > mdp.states * len(mdp.actions):
        raise wrong_shape(array.shape, mdp)
    if array.dtype.kind in "US":
        return parse_table(str(array.tolist()), mdp)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the array must hold real numbers, not {array.dtype}")
    numbers = on_cells(array.astype(np.float64), mdp)
    return CellTable(numbers, written_precision(numbers), array.shape)


def table_from_object(table: object, mdp: MDP) -> CellTable:
    """From a dictionary, nested lists, or anything that numpy can take as an array."""
    if isinstance(table, np.ndarray):
        return table_from_array(table, mdp)
    if isinstance(table, Mapping | list | tuple) or hasattr(table, "to_csv"):
        return parse_table(_as_text(table), mdp)
    if not hasattr(table, "__array__"):
        raise InputError(f"an answer must be an array, a list, a dictionary or text, not {table!r:.60}")
    return table_from_array(np.asarray(table), mdp)


def _as_text(table: Any) -> str:
    if hasattr(table, "to_csv"):  # pandas, whose labels may set the order
        return str(table.to_csv(header=table.ndim > 1))
    if isinstance(table, Mapping):
        return f"{{{', '.join(f'{key!r}: {_as_text(entry)}' for key, entry in table.items())}}}"
    if isinstance(table, list | tuple | set | np.ndarray):
        return f"[{', '.join(map(_as_text, table))}]"
    return str(table) or "-"


@uncollected()
def parse_table(text: str, mdp: MDP) -> CellTable:
    limit = _SPARE_CHARACTERS + _CHARACTERS_AN_ENTRY * mdp.cells * len(mdp.actions)
    if len(text) > limit:
        raise InputError(
            f"the text is too long to be a table for this world: the limit is {limit:,} characters"
        )
    if mdp.names and (entries := named_entries(plain_text(text), mdp)):
        return _from_entries(entries, {}, mdp)
    legend, text = split_legend(plain_text(text), mdp)
    if entries := dictionary_entries(text, mdp):
        return _from_entries(entries, legend, mdp)
    try:
        if has_lists(text):
            return _from_entries(list_entries(text, mdp), legend, mdp)
        headings, rows = headings_and_rows(text, mdp)
        return _from_entries(headed_entries(headings, rows, mdp) or row_entries(rows, mdp), legend, mdp)
    except InputError:
        if not (entries := labelled_entries(text, mdp)):
            raise
    return _from_entries(entries, legend, mdp)


def _from_entries(entries: Entries, legend: Legend, mdp: MDP) -> CellTable:
    actions = ActionWords(mdp)
    others = {
        word for word in entries.words if not word[-1:].isdigit() or word.rpartition("/")[2] in actions.names
    }
    if any(map(actions.actions_in, others)):
        return _from_names(entries, mdp)
    blank = {word for word in others if BLANK.fullmatch(word)}
    written = ["nan" if word in blank else word for word in entries.words]
    numbers = np.array([_fraction(word) if "/" in word else float(word) for word in written])
    precision = written_precision(numbers, written)
    table = CellTable(on_cells(numbers.reshape(entries.shape), mdp), precision, entries.shape)
    if entries.by_action:
        return replace(table, action_numbers=np.arange(float(len(mdp.actions))))
    return _with_legend(table, legend, mdp) if legend else table


def _fraction(word: str) -> float:
    above, _, below = word.partition("/")
    return float(above) / float(below)


def _with_legend(table: CellTable, legend: Legend, mdp: MDP) -> CellTable:
    action_numbers = np.array([legend.get(action, np.nan) for action in mdp.actions], np.float64)
    if table.numbers.shape[1] == 1:
        return replace(table, action_numbers=action_numbers)
    if np.isnan(action_numbers).any():
        raise InputError(f"the legend must give a number to each of {', '.join(mdp.actions)}")
    columns = action_numbers.argsort().argsort()
    return replace(table, numbers=table.numbers[:, columns], action_numbers=action_numbers)


def _from_names(entries: Entries, mdp: MDP) -> CellTable:
    written, shape, actions = entries.words, entries.shape, ActionWords(mdp)
    if len(written) != mdp.cells and sum(map(len, written)) == mdp.cells:  # arrows run together
        written, shape = list("".join(written)), (len(written), len(written[0]))
        shape = shape if math.prod(shape) == mdp.cells else (mdp.cells,)
    chances = {}
    for word in dict.fromkeys(written):
        named = {actions.index(name) for name in actions.actions_in(word)}
        if not named and not BLANK.fullmatch(word):
            raise InputError(f"{word!r:.40} is not an action; the actions are {', '.join(mdp.actions)}")
        chances[word] = np.zeros(len(mdp.actions)) if named else np.full(len(mdp.actions), np.nan)
        chances[word][list(named)] = 1 / max(len(named), 1)
    if (states := states_listed(shape, mdp)) is None:
        raise wrong_shape(shape, mdp)
    numbers = spread(np.array([chances[word] for word in written]), states, mdp)
    return CellTable(numbers, UNROUNDED, shape, named=True)

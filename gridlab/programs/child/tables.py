"""Reading arrays, lists and dictionaries as tables over a world's states."""

from typing import Any

import numpy as np

from gridlab.mdp import MDP, Floats

CONTAINERS = (np.ndarray, list, dict)
NUMBERS = (float, int, np.floating, np.integer)

_WHOLE = (int, np.integer)


def entry_of(table: Any, state: int, action: int | None) -> float | None:
    """One number of a table that is indexed by state, or None. A dictionary is never made to add it."""
    try:
        if isinstance(table, dict) and (state, action) in table:
            table = table[state, action]
        else:
            for key in (state,) if action is None else (state, action):
                table = table.get(key) if isinstance(table, dict) else table[key]
    except (LookupError, TypeError):
        return None
    return float(table) if isinstance(table, NUMBERS) else None


class TableReader:
    def __init__(self, mdp: MDP) -> None:
        self._states, self._actions = mdp.states, len(mdp.actions)
        states, actions, cells = self._states, self._actions, mdp.cells
        self._widths: dict[tuple[int, ...], int] = {
            **dict.fromkeys([mdp.shape, (cells,), (states,), (states, 1)], 1),
            **dict.fromkeys([(*mdp.shape, actions), (cells, actions), (states, actions)], actions),
        }
        self._lengths = {actions, *(shape[0] for shape in self._widths)}

    def read(self, content: Any) -> Floats | None:
        """[state, 1 or action]: a copy of the numbers, with nan for missing ones. None for no table."""
        try:
            if isinstance(content, dict):
                return self._from_dictionary(content) if content else None
            if isinstance(content, list):
                if len(content) not in self._lengths:
                    return None
                if isinstance(content[0], dict):
                    return self._from_dictionary(dict(enumerate(content)))
                content = np.array(content)
            return self._from_array(content) if isinstance(content, np.ndarray) else None
        except (ValueError, TypeError, IndexError, OverflowError, AttributeError):
            return None

    def may_grow_into_table(self, content: Any) -> bool:
        """Whether something that is no table now could be one when it has been filled."""
        if isinstance(content, list):
            return len(content) < self._states
        return isinstance(content, dict) and not any(content.values())

    def _from_array(self, array: np.ndarray[Any, Any]) -> Floats | None:
        if array.shape == (self._actions, self._states) and array.shape not in self._widths:
            array = array.T
        if array.dtype.kind not in "fiu" or (width := self._widths.get(array.shape)) is None:
            return None
        numbers = np.array(array, np.float64, order="C").reshape(-1, width)
        if len(numbers) < self._states:
            return np.vstack([numbers, np.full((self._states - len(numbers), width), np.nan)])
        return numbers

    def _from_nested(self, table: dict[Any, Any]) -> Floats:
        numbers = np.full((self._states, self._actions), np.nan)
        entries = [state * self._actions + action for state, row in table.items() for action in row]
        numbers.put(entries, np.fromiter((q for row in table.values() for q in row.values()), np.float64))
        return numbers

    def _from_dictionary(self, table: dict[Any, Any]) -> Floats | None:
        """By state, by (state, action), or by state and then action."""
        key, entry = next(iter(table.items()))
        if isinstance(entry, dict) and isinstance(key, _WHOLE):
            return self._from_nested(table) if any(table.values()) else None
        is_row = isinstance(key, _WHOLE) and not isinstance(entry, NUMBERS)
        if isinstance(entry, bool | str) or not isinstance(key, (*_WHOLE, tuple)):
            return None
        if len(table) > self._states * self._actions or (is_row and len(entry) != self._actions):
            return None
        numbers = np.empty((self._states, self._actions if is_row or isinstance(key, tuple) else 1))
        numbers.fill(np.nan)
        if is_row:
            numbers[list(table)] = list(table.values())
        elif isinstance(key, tuple):
            numbers.put([state * self._actions + action for state, action in table], list(table.values()))
        else:
            numbers.put(list(table), np.fromiter(table.values(), np.float64))
        return numbers

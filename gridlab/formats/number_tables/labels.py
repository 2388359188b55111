"""Which cell each entry of a table stands for, by its label."""

import re

import numpy as np

from gridlab.errors import InputError
from gridlab.formats.number_tables.action_words import BLANK, ActionWords
from gridlab.formats.number_tables.shapes import states_listed
from gridlab.formats.number_tables.text import Entries, TextRow, checked_entries, fills_grid
from gridlab.mdp import MDP

Label = tuple[str, ...]
"""A state, or a row and a column, and then perhaps an action."""


def read_label(text: str, actions: ActionWords) -> Label:
    """The whole numbers in the text, and any action that comes after one."""
    parts: list[str] = []
    for part in re.findall(r"(?<!\w)-\d+|\d+|[a-z]+|[^\w\s]", re.sub(r"(?<=\d)\.0+\b", "", text)):
        if part[-1] in "0123456789":
            parts.append(part[:10])
        elif parts and part in actions.names:
            parts.append(actions.names[part])
    return tuple(parts)


def counts_up(labels: list[Label]) -> bool:
    """Whether the labels are single numbers, from 0 or 1 and with no gap."""
    given = set(labels)
    return any(given == {(str(first + at),) for at in range(len(given))} for first in (0, 1))


def in_cell_order(labels: list[Label], rows: list[TextRow], mdp: MDP) -> Entries:
    """The entries by cell, or by cell and action. Those that have no label are blank."""
    endings = {"".join(label[-1:]) for label in labels}
    if len(endings) == 1 < len(mdp.actions) and endings.pop().isalpha():  # the v of 'state 3: v = 0.5'
        labels = [label[:-1] for label in labels]
    seen: set[Label] = set()
    for label, row in zip(labels, rows, strict=True):
        if len(label) != len(labels[0]) or not 1 <= len(label) <= 3:
            raise InputError(
                f"line {row.line}: a label must be a state or a cell, and then perhaps an action"
            )
        if label in seen:
            raise InputError(f"line {row.line}: {', '.join(label)} is given twice; give one table at a time")
        seen.add(label)
    if fills_grid(rows, mdp) and counts_up(labels):
        return checked_entries([row for _, row in sorted(zip(map(_numbers, labels), rows, strict=True))], mdp)

    rows = _of_one_width(rows, mdp)
    width = len(rows[0].words)
    by_action = width == 1 and _ends_in_action(labels, mdp)
    states = _states([label[:-1] for label in labels] if by_action else labels, mdp)
    columns = _action_columns([label[-1] for label in labels], mdp) if by_action else [0] * len(rows)
    stride = len(mdp.actions) if by_action else width
    words = [""] * (mdp.states * stride)
    for state, column, row in zip(states, columns, rows, strict=True):
        words[state * stride + column : state * stride + column + width] = row.words
    if stride not in (1, len(mdp.actions)):
        raise InputError(f"line {rows[0].line}: a state has {width} entries; give 1, or {len(mdp.actions)}")
    return Entries(words, (mdp.states, stride), by_action and labels[0][-1].isalpha())


def _of_one_width(rows: list[TextRow], mdp: MDP) -> list[TextRow]:
    """Actions that tie become one entry, and a lone blank as many as the other rows have."""
    actions = ActionWords(mdp)
    rows = [
        TextRow(line, ["/".join(words)] if all(word in actions.names for word in words) else words)
        for line, words in rows
    ]
    width = max(len(row.words) for row in rows)
    rows = [
        TextRow(line, [""] * width if len(words) == 1 and BLANK.fullmatch(words[0]) else words)
        for line, words in rows
    ]
    checked_entries(rows, mdp, may_wrap=False)
    return rows


def _ends_in_action(labels: list[Label], mdp: MDP) -> bool:
    """Two numbers are a row and a column, unless only a state and an action can make so many."""
    if len(labels[0]) != 2 or labels[0][-1].isalpha():
        return len(labels[0]) > 1
    return len(labels) > mdp.cells or max(int(label[0]) for label in labels) > max(mdp.shape)


def _numbers(label: Label) -> tuple[int, ...]:
    if not label or len(label) > 2 or any(map(str.isalpha, label)):
        raise InputError(
            f"the label {', '.join(label)} must be a state or a cell, and then perhaps an action"
        )
    return tuple(map(int, label))


def _states(labels: list[Label], mdp: MDP) -> list[int]:
    """States and cells count from 0, or from 1 where only that fits."""
    places, (rows, columns) = np.array([*map(_numbers, labels)]), mdp.shape
    if places.shape[1] == 1:
        numbers = places[:, 0]
        if counts_up(labels) and (listed := states_listed((len(set(labels)),), mdp)) is not None:
            numbers = listed[numbers - numbers.min()]
        if (outside := (numbers < 0) | (numbers >= mdp.states)).any():
            raise InputError(f"there is no state {numbers[outside][0]}; they go from 0 to {mdp.states - 1:,}")
        return list(numbers.tolist())
    if places.min() >= 1 and (places.max(axis=0) == mdp.shape).all():
        places -= 1
    if len(strays := places[((places < 0) | (places >= mdp.shape)).any(axis=1)]):
        raise InputError(
            f"there is no cell {tuple(strays[0].tolist())}; cells are (row, column), "
            f"from (0, 0) at the top left to {rows - 1, columns - 1}"
        )
    return list((places @ (columns, 1)).tolist())


def _action_columns(given: list[str], mdp: MDP) -> list[int]:
    """Actions by their names or, failing that, by their numbers."""
    numbers = tuple(map(str, range(len(mdp.actions))))
    known = mdp.actions if set(given) <= set(mdp.actions) or not set(given) <= set(numbers) else numbers
    if strays := set(given) - set(known):
        raise InputError(f"this world has no action {max(strays)}; it has {', '.join(mdp.actions)}")
    return [*map(known.index, given)]

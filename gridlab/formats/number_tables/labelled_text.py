"""Tables whose entries say which state they are for: dictionaries, labelled rows, and indexed CSV.

Each reader returns None for text of another form, and otherwise the entries in the order of the cells.
"""

import re
from collections import Counter
from collections.abc import Iterator

from gridlab.errors import InputError
from gridlab.formats.number_tables.action_words import BLANK, ActionWords
from gridlab.formats.number_tables.labels import Label, counts_up, in_cell_order, read_label
from gridlab.formats.number_tables.shapes import states_listed
from gridlab.formats.number_tables.text import (
    INDEX_HEADINGS,
    Entries,
    TextRow,
    checked_entries,
    fills_grid,
    split_rows,
)
from gridlab.mdp import MDP

_KEY = r"""\((?:[^(){}:]|\([^(){}:]*\))*\)|'[^'{}:\n]*'|"[^"{}:\n]*"|(?<![\w.-])-?\w+"""
_DICTIONARY_PART = re.compile(rf"[{{}}]|({_KEY})\s*:")
_LABELLED_LINE = re.compile(
    r"([^\d.]{0,40}\d[^.]{0,40})(?:[:=]|[-=]>|(?<=[\d)] )→(?= [a-z]{2}| -?\d))(?!> *\w)(.*\S.*)"
    r"""|[\s|"]*([a-z_ ]{0,20}(?:\d+|[(\[] *\d+[, ]+\d+ *[)\]]))"?(?: *[,;|\t]| )(.+)"""
)
_NAMED_NUMBER = re.compile(r"(?<![a-z])([a-z]+|[←↓→↑]) *[:=] *([-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf))")
_LOG_LINE = re.compile(r"iter|sweep|episode|step|epoch|delta")
_PUNCTUATION = str.maketrans("[](){}'", " " * 7)


def dictionary_entries(text: str, mdp: MDP) -> Entries | None:
    """From a printed dictionary or JSON, by state or by cell, and perhaps by action or nested."""
    opening = re.search(r"""\{[\s'"(\[]*(?:s|state[ _]?)?\d[^{}:]{0,60}:""", text)
    if not opening:
        return None
    items, actions = dictionary_rows(text, opening.start()), ActionWords(mdp)
    labels = [read_label(" ".join(keys), actions) for keys, _ in items]
    return in_cell_order(labels, [row for _, row in items], mdp)


def dictionary_rows(text: str, start: int) -> list[tuple[list[str], TextRow]]:
    """The keys and the entries of each innermost item of the dictionary that opens at `start`."""
    if text.count("{") != text.count("}"):
        line = text.count("\n", 0, start) + 1
        raise InputError(f"line {line}: the braces don't match; is part of the dictionary missing?")
    return [
        (keys, TextRow(line, re.sub('[,"]', " ", entry.translate(_PUNCTUATION)).split()))
        for line, keys, entry in _dictionary_items(text, start)
    ]


def _dictionary_items(text: str, start: int) -> Iterator[tuple[int, list[str], str]]:
    """The line, the keys and the text of each innermost item. A set stays part of its item."""
    keys: list[str] = []
    line, position, item = text.count("\n", 0, start) + 1, start, None
    for part in _DICTIONARY_PART.finditer(text, start):
        if part[0] == "{":
            keys.append("")
            continue
        if part[0] == "}" and not keys[-1]:
            keys.pop()
        else:
            if item and len(keys) == len(item):
                yield line, item, text[position : part.start()]
            line += text.count("\n", position, part.end())
            keys[-1:] = [part[1]] if part[1] else []
            position, item = part.end(), keys.copy() if part[1] else None
        if not keys:
            break
    if re.search(r"\{[^{}]*:", text[part.end() :]):
        raise InputError(f"there is a second dictionary after line {line}; give one table at a time")


def labelled_entries(text: str, mdp: MDP) -> Entries | None:
    """From lines such as 'State 3: 0.5', 'Q[3, left] = 0.5', '(0, 3) left' or 'row 0  0.5 0.4 0.3'."""
    actions = ActionWords(mdp)
    lines = {
        number: line
        for number, line in enumerate(text.split("\n"), 1)
        if re.search(r"\d", line) and not _LOG_LINE.search(line)
    }
    split = {number: found for number, line in lines.items() if (found := _LABELLED_LINE.fullmatch(line))}
    # Titles and notes may have labels too, but with other words.
    wording = {number: re.sub(r"[\s|\"]|\d.*", "", line) for number, line in lines.items()}
    usual = next(iter(Counter(map(wording.get, split)).most_common(1)), ("",))[0]
    split = {number: found for number, found in split.items() if wording[number] == usual}
    if 2 * len(split) < max(len(lines), 1):
        return None
    above = text.split("\n", min(split) - 1)[:-1]
    if any(set(mdp.actions) <= set(re.findall("[a-z]+", line)) for line in above):
        return None  # headings that name the actions must not be passed over
    if named := list(_named_numbers({number: lines[number] for number in split}, actions)):
        return in_cell_order([label for label, _ in named], [row for _, row in named], mdp)
    rests = {number: found[2] or found[4] for number, found in split.items()}
    rows = split_rows(
        {number: rest.translate(_PUNCTUATION).rstrip(" |") for number, rest in rests.items()}, mdp
    )
    labels = [read_label(split[row.line][1] or split[row.line][3], actions) for row in rows]
    # A bare number is a label only in a whole table. Otherwise it is the first entry of a broken one.
    is_bare = not usual and not all(found[1] for found in split.values())
    is_whole = counts_up(labels) and (fills_grid(rows, mdp) or states_listed((len(rows),), mdp) is not None)
    return in_cell_order(labels, rows, mdp) if rows and (is_whole or not is_bare) else None


def _named_numbers(lines: dict[int, str], actions: ActionWords) -> Iterator[tuple[Label, TextRow]]:
    """Each entry of lines such as 'State 3: left=0.5, down=0.4'."""
    for number, line in lines.items():
        line = re.sub("['\"]", "", line)
        pairs = [pair for pair in _NAMED_NUMBER.finditer(line) if pair[1] in actions.names]
        for pair in pairs if len(pairs) > 1 else ():
            yield read_label(f"{line[: pairs[0].start()]} {pair[1]}", actions), TextRow(number, [pair[2]])


def headed_entries(above: list[TextRow], rows: list[TextRow], mdp: MDP) -> Entries | None:
    """From rows under headings that name the actions, or the columns that hold the states' numbers."""
    return next(filter(None, (_by_headings(line.words, rows, mdp) for line in reversed(above))), None)


def _by_headings(headings: list[str], rows: list[TextRow], mdp: MDP) -> Entries | None:
    actions, width = ActionWords(mdp), len(rows[0].words)
    names = [_heading_name(heading, actions, mdp) for heading in headings]
    if len(names) == width - 1:  # pandas prints no heading over its index
        names.insert(0, "")
    if len(names) != width or any(len(row.words) != width for row in rows):
        return None
    indices = [names.index(name) for name in INDEX_HEADINGS if name in names]
    by_action = set(mdp.actions) <= set(names)
    if not by_action and not indices:
        return None
    by_cell = "row" in names and not {"column", "col"}.isdisjoint(names)
    keys = indices[:2] if by_cell else indices[:1]
    if keys and len(rows) > 1 and all(map(BLANK.fullmatch, rows[0].words)):  # a row for units
        rows = rows[1:]
    if "action" in names and len({tuple(row.words[at] for at in keys) for row in rows}) < len(rows):
        keys.append(names.index("action"))
    others = [at for at, name in enumerate(names) if name and at not in indices + keys]
    columns = [names.index(action) for action in mdp.actions] if by_action else others
    labels = [read_label(" ".join(row.words[at] for at in keys), actions) for row in rows]
    rows = [TextRow(line, [words[at] for at in columns]) for line, words in rows]
    entries = in_cell_order(labels, rows, mdp) if any(labels) else checked_entries(rows, mdp)
    return entries._replace(by_action=by_action or entries.by_action)


def _heading_name(heading: str, actions: ActionWords, mdp: MDP) -> str:
    """The action that a heading such as '←' or 'q_left' names, or else the heading."""
    named = actions.actions_in(heading) or [
        word for word in re.findall("[a-z]+", heading) if word in mdp.actions
    ]
    return " ".join(named) or heading

"""Tables whose entries are labelled with a table world's state names, in a dictionary or a line each.

Names may hold spaces and signs, so each is first replaced by a plain word, which splitting keeps whole.
"""

import re
from collections.abc import Iterator

from gridlab.errors import InputError, unknown
from gridlab.formats.number_tables.action_words import BLANK, ActionWords
from gridlab.formats.number_tables.labelled_text import dictionary_rows
from gridlab.formats.number_tables.text import (
    Entries,
    TextRow,
    checked_entries,
    is_entry,
    plain_text,
    split_rows,
)
from gridlab.mdp import MDP

_WORD = "qzname"
_DICTIONARY = re.compile(r"\{[^{}]*:")
_LETTERS = str.maketrans("0123456789", "abcdefghij")


def named_entries(text: str, mdp: MDP) -> Entries | None:
    """The entries by state, or by state and action. None unless the text labels them with states' names.

    A number is a name only in quotes or below the heading 'state'. Otherwise it is an index.
    """
    names = {plain_text(name): name for name in (*mdp.actions, *mdp.names)}
    words = {
        name: _WORD + str(at).translate(_LETTERS) for at, name in enumerate(names) if not _is_number(name)
    }
    if len({plain_text(name) for name in mdp.names}) < len(mdp.names):
        return None  # they differ only in case
    as_number = bool(re.match(r"""\W*state\b|[^{]*\{\s*['"]""", text))
    states = {words.get(plain := plain_text(name), plain): state for state, name in enumerate(mdp.names)}
    actions = {words.get(plain := plain_text(name), plain): at for at, name in enumerate(mdp.actions)}
    rows = list(_rows(_with_words(text, words), mdp))
    first = [at for at, row in enumerate(rows) if len(row.words) > 1 and row.words[0] in states]
    first = [at for at in first if as_number or rows[at].words[0].startswith(_WORD)]
    if not first or (len(rows) == 1 < len(states) - 1 and rows[0].words[0] in actions):
        return None
    if _DICTIONARY.search(text):  # otherwise a title may stand above the rows, and notes below
        first = [0, len(rows) - 1]
    above = rows[first[0] - 1].words if first[0] else []
    headed = [actions[word] for word in above if word in actions]
    spelled = {word: name for name, word in words.items()}
    found: dict[tuple[int, int | None], str] = {}
    for line, (label, *rest) in rows[first[0] : first[-1] + 1]:
        if label not in states:
            raise InputError(f"line {line}: {unknown('state', spelled.get(label, label), mdp.names[:50])}")
        for action, entry in _entries(line, states[label], rest, actions, headed, "action" in above, mdp):
            if (states[label], action) in found:
                raise InputError(
                    f"line {line}: {mdp.names[states[label]]} is given twice; give one table at a time"
                )
            found[states[label], action] = "/".join(spelled.get(part, part) for part in entry.split("/"))
            checked_entries([TextRow(line, [found[states[label], action]])], mdp)
    by_action = any(action is not None for _, action in found)
    columns = range(len(actions)) if by_action else [None]
    entries = [found.get((state, action), "") for state in range(mdp.states) for action in columns]
    return Entries(entries, (mdp.states, len(columns)), by_action)


def _is_number(name: str) -> bool:
    return name.removeprefix("-").isdigit()


def _with_words(text: str, words: dict[str, str]) -> str:
    present = sorted((name for name in words if name in text), key=len, reverse=True)
    pattern = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, present))})(?![\w-]|\.\d)"
    return re.sub(pattern, lambda found: words[found[0]], text) if present else text


def _rows(text: str, mdp: MDP) -> Iterator[TextRow]:
    """Each item of a dictionary or each line, as its labels and then its entries."""
    if opening := _DICTIONARY.search(text):
        for keys, row in dictionary_rows(text, opening.start()):
            yield TextRow(row.line, re.sub(r"""[(),'"]""", " ", " ".join(keys)).split() + row.words)
        return
    text = re.sub(rf"(?m)^\W*(?:v|q|pi|π|policy|state)\W+(?={_WORD})", "", text)
    if re.search(rf"""{_WORD}\w+['"]?(?: *(?:[:=)\]]|->|→))""", text):
        text = re.sub(r"""[][():='"]|->|→|,(?!\d)""", " ", text)
    for row in split_rows(dict(enumerate(text.split("\n"), 1)), mdp):
        if any(row.words):
            yield row


def _entries(
    line: int,
    state: int,
    words: list[str],
    actions: dict[str, int],
    headed: list[int],
    paired: bool,
    mdp: MDP,
) -> Iterator[tuple[int | None, str]]:
    """What follows a state's name: its value, its chosen actions, or a number for each action."""
    numbers, offered = ActionWords(mdp), mdp.allowed(slice(state, state + 1))[0].nonzero()[0].tolist()
    named = [word in actions and word.startswith(_WORD) for word in words]
    if words and all(named):
        yield None, "/".join(words)
    elif len(words) % 2 == 0 and all(word in actions for word in words[::2]) and (paired or any(named)):
        yield from zip(map(actions.__getitem__, words[::2]), words[1::2], strict=True)
    elif len(words) == 1 and not headed:
        yield None, words[0]
    elif not all(map(BLANK.fullmatch, words)):
        orders = [headed] if headed else [list(range(len(actions))), offered]
        order = next((order for order in orders if len(order) == len(words)), None)
        if order is None or not all(is_entry(word, numbers) or _WORD in word for word in words):
            wanted = "a value, an action, or a number for each action"
            raise InputError(f"line {line}: give {mdp.names[state]} {wanted}")
        yield from zip(order, words, strict=True)

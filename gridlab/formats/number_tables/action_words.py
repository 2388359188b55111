"""How people spell actions, and cells that have none."""

import re

from gridlab.errors import InputError
from gridlab.mdp import ARROWS, MDP
from gridlab.worlds.rows import ARROW_SYMBOLS

BLANK = re.compile(r"|-?nan|none|null|n/?a|#n/a|wall|hole|goal|terminal|#+|-+|[.·•*_■█xhgtcw]")
"""What people write where a cell has no value or action."""

_SPELLINGS = {
    direction: (direction, direction[0], compass, key, ARROWS[direction], *more)
    for direction, compass, key, more in zip(
        ARROWS, ("west", "south", "east", "north"), ARROW_SYMBOLS, ("⬅◀", "⬇▼", "➡▶", "⬆▲"), strict=True
    )
}


class ActionWords:
    """The spellings of a world's actions, in lower case."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp = mdp
        if set(mdp.actions) <= set(_SPELLINGS):
            self.names = {word: name for name, words in _SPELLINGS.items() for word in words}
        else:
            self.names = {name.lower(): name for name in mdp.actions if not name.removeprefix("-").isdigit()}
            initials = {word[0]: name for word, name in self.names.items() if word.isalpha()}
            self.names |= initials if len(initials) == len(mdp.actions) else {}

    def actions_in(self, entry: str) -> list[str]:
        """The actions in 'left', 'left/up' or '←↑'; none if the entry is anything else."""
        whole = entry.split("/")  # a table's names may hold spaces
        parts = whole if all(part in self.names for part in whole) else re.split(r"[/+ ]+", entry)
        if all(part in self.names for part in parts):
            return [self.names[part] for part in parts]
        if BLANK.fullmatch(entry) or not all(sign in self.names or BLANK.fullmatch(sign) for sign in entry):
            return []
        return [self.names[sign] for sign in entry if sign in self.names]

    def index(self, name: str) -> int:
        if name not in self._mdp.actions:
            raise InputError(f"this world has no action {name}; it has {', '.join(self._mdp.actions)}")
        return self._mdp.actions.index(name)

"""What the readers of plain maps share: telling tiles from words, and their limits and messages."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gridlab.worlds.rows import Row
from gridlab.worlds.tiles import MAX_TILES

MAX_LINES = 100_000
TOO_MANY_LINES = f"a plain map can have at most {MAX_LINES:,} lines"
ABBREVIATED = "the map is abbreviated with '...'; print all of it, as with print(desc.tolist())"
SECOND_MAP = "a second map begins here; keep only one"
SEPARATORS = "|│;,/\t"
BORDER_SIGNS = "+-=_:|`*~(){}" + "".join(map(chr, range(0x2500, 0x2580)))

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_VOWELS = set("aeiouy")


class MapRow(NamedTuple):
    line: int
    cells: Row


class Alphabet:
    """The symbols that are known to be tiles, in either case. None of them is taken for punctuation."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(symbols)
        self._known = {" ", *self.symbols, *map(str.lower, self.symbols)}
        self._deleting = {ord(symbol): None for symbol in self._known if len(symbol) == 1}

    def with_symbols(self, symbols: Iterable[str]) -> "Alphabet":
        """This alphabet and these symbols, unless that is more than any map could have."""
        new = set(symbols) - self._known
        return (
            Alphabet([*self.symbols, *sorted(new)]) if 0 < len(new) <= MAX_TILES - len(self.symbols) else self
        )

    def spare(self, signs: Iterable[str]) -> str:
        """Those of the signs that are not tiles."""
        return "".join(sign for sign in signs if sign not in self._known)

    def share(self, cells: Row) -> float:
        """The share of the cells that are tiles, spaces and empty cells aside."""
        if isinstance(cells, str):
            filled, unknown = len(cells) - cells.count(" "), len(cells.translate(self._deleting))
        else:
            filled = len(cells) - cells.count(" ") - cells.count("")
            unknown = len(cells) - cells.count("") - sum(map(self._known.__contains__, cells))
        return 1 - unknown / filled if filled else 0.0

    def has_words(self, text: str) -> bool:
        """Whether some run of letters reads as language, as 'Lake' does and 'SFQF' and 'xoox' don't."""
        for run in _LETTERS.finditer(text if self.share(text) < 1 else ""):
            letters = set(run[0].lower())
            is_foreign = run[0] not in self._known and len(letters - self._known) > 1
            if is_foreign and ((len(letters) > 2 and letters & _VOWELS) or not run[0].isascii()):
                return True
        return False

"""Text that `print` can always write. On Windows a pipe is cp1252, which has no arrows or Greek letters."""

import re
import sys
import unicodedata
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Shown = TypeVar("Shown")

_SPELLINGS = {
    "←": "<",
    "↓": "v",
    "→": ">",
    "↑": "^",
    " ← ": " <- ",
    " → ": " -> ",
    "−": "-",
    "–": "-",
    "×": "*",
    "·": ".",
    "…": "...",
    "±": "+/-",
    "′": "'",
    "⁄": "/",
    "\u0304": "_bar",
    "∞": "inf",
    "Σ": "sum",
    "∇": "grad",
    "√": "sqrt",
    "λ": "lambda",
}
_SIGN = re.compile(r"(?<=\S) [←→] (?=\S)|[^\0-\x7f]")  # an arrow in a formula, or one character
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def printable(method: Callable[[Shown], str]) -> Callable[[Shown], str]:
    """Make a `__str__` or `__repr__` spell out the signs that standard output can't encode."""

    @wraps(method)
    def spelling_out(shown: Shown) -> str:
        return spelled_out(method(shown))

    return spelling_out


def spelled_out(text: str) -> str:
    """The text with ASCII for each sign that standard output can't encode, as 'gamma' for γ."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"

    def spell(found: re.Match[str]) -> str:
        if found[0].encode(encoding, "ignore").decode(encoding) == found[0]:
            return found[0]
        word, following = _spelling(found[0]), text[found.end() : found.end() + 1]
        runs_on = word[1:].isalpha() and unicodedata.category(following or " ") in ("Ll", "Lu")
        return f"{word} " if runs_on else word

    return _SIGN.sub(spell, text)


def _spelling(sign: str) -> str:
    if sign.isascii() or sign in _SPELLINGS:
        return _SPELLINGS.get(sign, sign)
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(sign, "")):
        return greek[2].lower() if greek[1] == "SMALL" else greek[2].title()
    if (parts := unicodedata.normalize("NFKC", sign)) != sign:  # such as ⅓ or ᵗ
        return _SCRIPTS.get(unicodedata.decomposition(sign).split()[0], "") + "".join(map(_spelling, parts))
    return sign.encode("ascii", "backslashreplace").decode()

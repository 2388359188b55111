"""The legend that gives a table's action order: '0=up, 1=right', 'up=0, right=1' or 'actions: up, right'."""

import re
from collections.abc import Iterator

from gridlab.formats.number_tables.action_words import ActionWords
from gridlab.mdp import ACTING, DIRECTIONS, MDP

Legend = dict[str, int]
"""Each action's number."""

_COMPASS_LETTERS = dict(zip("wsen", DIRECTIONS, strict=True))  # in the table itself, W is a wall
_REACH = 2000  # characters from either end of the text
_NUMBER = r"(?<![\w.-])\d\d?(?!\w|\.\d|\.[\s,\]])"
_MEANS = r"""['"]? *(?:=>?|:|->?|is|for|means)? *['"(]?"""
_BETWEEN = r"""[\s,;|'")]+(?:and )?"""


def split_legend(text: str, mdp: MDP) -> tuple[Legend, str]:
    """The legend, which is empty if there is none, and the text without it.

    A policy's first cells, or one state's Q-values, can look like a legend. So it must stand beside a
    table of numbers, which neither goes on counting nor uses the same words.
    """
    names = ActionWords(mdp).names
    if not names:
        return {}, text
    if "north" in names:
        names |= _COMPASS_LETTERS
    word = rf"(?<![a-z-])(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?![a-z])"
    least_numbers = max(2, min(int((mdp.model.role == ACTING).sum()), 16))
    for found in _candidates(text, word, len(mdp.actions)):
        words = re.findall(word, re.sub(r"->|=>|-(?=\w)", " ", found[0]))
        numbers = [int(number) for number in re.findall(r"\d+", found[0])] or list(range(len(words)))
        legend = dict(zip(map(names.__getitem__, words), numbers, strict=False))
        if min(numbers, default=2) > 1 or sorted(numbers) != [at + min(numbers) for at in range(len(legend))]:
            continue
        before, after = text[: found.start()], text[found.end() :]
        rest = before + "\n" * found[0].count("\n") + after
        counts_on = re.match(rf"""[\s,'"]*{max(numbers) + 1}(?![\d.])""", after)
        repeats = all(re.search(rf"(?<![a-z]){re.escape(each)}(?![a-z])", rest) for each in words)
        if not counts_on and not repeats and len(re.split(r"\d[\d.]*", rest, maxsplit=16)) > least_numbers:
            return legend, rest
    return {}, text


def _candidates(text: str, word: str, actions: int) -> Iterator[re.Match[str]]:
    """Runs of numbers paired with actions, and lists of all the actions, with the brackets around them."""
    pairs = (_NUMBER + _MEANS + word.replace("a-z-", "a-z"), word + _MEANS + _NUMBER)
    listed = rf"""{word}(?:[ \t,;|'"]+{word}){{{actions - 1}}}"""
    for pattern in (
        *(rf"""(?:# *)?[(\[{{'"]*{pair}(?:{_BETWEEN}{pair})+[)\]}}'"]*""" for pair in pairs),
        rf"""(?:# *)?(?:actions?|order|columns)[ =:(\['"]+{listed}[)\]'"]*""",
        rf"""(?m)^[ \t,;|#(\['"]*{listed}[ \t,;|)\]'"]*$""",
        # Such headings over plain rows are left for the rows' own reader.
        rf"""(?m)^\W*(?:state|cell)[ \t,;|]+{listed}[ \t,;|]*$(?=\s.*\[)""",
    ):
        for start in dict.fromkeys((0, max(0, len(text) - _REACH))):
            yield from re.compile(pattern).finditer(text, start, start + _REACH)

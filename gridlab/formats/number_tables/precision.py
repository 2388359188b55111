"""How far the numbers of a table were rounded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.mdp import Floats

_SINGLE_DIGITS = 7
_SINGLE_NOISE = 1.2e-7  # of a number that has been through float32
_MOST_SAMPLED = 5000
_MACHINE_DIGITS = 15  # so many show how a number is stored, and not how it was rounded


class Precision(NamedTuple):
    """A table is rounded either to so many decimals or to so many digits, and its longest numbers show both.

    Printing drops trailing zeros, so -3. beside -2.44 means -3.00.
    """

    decimals: int
    digits: int

    @property
    def unit(self) -> float:
        """One in the last decimal place."""
        return 10.0**-self.decimals

    def slack(self, numbers: Floats) -> Floats:
        """How far this rounding can move each number."""
        last_place = np.maximum(-self.decimals, leading_place(numbers) - self.digits)
        slack: Floats = 0.5 * 10.0**last_place
        return slack


UNROUNDED = Precision(300, 17)


def leading_place(numbers: Floats) -> Floats:
    """The digits before the point: 2 for 14, 0 for 0.5 and −1 for 0.05. It is −∞ for 0, ∞ and nan."""
    sized = np.isfinite(numbers) & (numbers != 0)
    places: Floats = np.floor(np.log10(abs(numbers), where=sized, out=np.full(numbers.shape, -np.inf))) + 1
    return places


def precision_of(numbers: Floats) -> Precision:
    """The coarsest rounding, of two digits or more, that leaves the numbers as they are."""
    sized = numbers[(abs(numbers) > 1e-290) & (abs(numbers) < 1e290)]
    if not sized.size:
        return Precision(0, 2)
    leading = leading_place(sized * (1 + _SINGLE_NOISE))
    mantissas, digits = sized / 10.0**leading, np.full(sized.shape, _SINGLE_DIGITS)
    for count in reversed(range(1, _SINGLE_DIGITS)):
        digits[abs(mantissas.round(count) - mantissas) <= _SINGLE_NOISE * abs(mantissas)] = count
    return Precision(int((digits - leading).max()), max(int(digits.max()), 2))


def written_precision(numbers: Floats, words: Sequence[str] = ()) -> Precision:
    """The precision that the numbers' spellings claim: 0.50 has two decimals, and 100 three digits."""
    own = precision_of(numbers)
    decimals, digits = max(own.decimals, 0), own.digits
    if own.digits == _SINGLE_DIGITS:
        return Precision(decimals, digits)
    sample = words[:: 1 + len(words) // _MOST_SAMPLED]  # enough to show padding, which is all that they add
    spellings = [word.partition("e") for word in sample if word[-1].isdigit() and "/" not in word]
    places = [len(figures.partition(".")[2]) - int(power or 0) for figures, _, power in spellings]
    lengths = [len(figures.replace(".", "").lstrip("+-0")) for figures, _, _ in spellings]
    if not any(lengths) or max(lengths) >= _MACHINE_DIGITS:
        return Precision(decimals, max(digits, int(leading_place(numbers).max(initial=0))))
    return Precision(min(max(own.decimals, *places), UNROUNDED.decimals), max(digits, *lengths))

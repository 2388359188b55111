"""How much a command may run as plain Python, to spare it the compiling of kernels that it barely uses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_NUMBERS = 50_000  # for each kernel: 20 to 50 ms of Python, where compiling takes ten times as long
_spent: Counter[object] | None = None


@contextmanager
def interpreting_small_calls() -> Iterator[None]:
    """Not for the window, whose own thread might be the one to use up the allowance, and have to compile."""
    global _spent
    _spent = Counter()
    try:
        yield
    finally:
        _spent = None


def affords(kernel: object, arguments: tuple[object, ...]) -> bool:
    """Whether a call is to run as Python. Its kernel is charged for the numbers in its arrays."""
    spent = _spent
    if spent is None or spent[kernel] >= _NUMBERS:
        return False
    spent[kernel] += _numbers_in(arguments)
    return spent[kernel] < _NUMBERS


def _numbers_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_numbers_in, value))
    return value.size if isinstance(value, np.ndarray) else 0

"""How much a command may run as plain Python, to spare it the compiling of kernels that it barely uses."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_NUMBERS = 30_000  # about 30 ms of Python, where compiling takes a second
_left = 0


@contextmanager
def interpreting_small_calls() -> Iterator[None]:
    """Not for the window, whose own thread might be the one to use up the allowance, and have to compile."""
    global _left
    _left = _NUMBERS
    try:
        yield
    finally:
        _left = 0


def affords(arguments: tuple[object, ...]) -> bool:
    """Whether a call is to run as Python. It is charged for the numbers in its arrays."""
    global _left
    if _left > 0:
        _left -= _numbers_in(arguments)
    return _left > 0


def _numbers_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_numbers_in, value))
    return value.size if isinstance(value, np.ndarray) else 0

"""Keeping an error out of Qt's hands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def reported() -> Iterator[None]:
    """Sends an error to the error dialog. On Python 3.11, PySide can crash on one that leaves `paint`."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)

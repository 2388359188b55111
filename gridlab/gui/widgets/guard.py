"""A guard on methods that Qt calls: PySide can crash or hang if an exception leaves one."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

QtClass = TypeVar("QtClass", bound=type)


def guarded(cls: QtClass) -> QtClass:
    """Send errors in the methods that override Qt's, such as `paintEvent`, to the error dialog."""
    qt = next(base for base in cls.__mro__ if base.__module__.startswith("PySide6"))
    for name, method in list(vars(cls).items()):
        if isfunction(method) and not name.startswith("_") and hasattr(qt, name):
            setattr(cls, name, _reporting(method))
    return cls


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: object) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            kind = method.__annotations__["return"]
            return kind and kind()  # what Qt expects: None, False or an empty size

    return call

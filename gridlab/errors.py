"""Errors that are the user's to mend, and the words for them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the place, and is shown as it is."""


class UnknownSymbolsError(InputError):
    """A map has symbols that are not tiles. It can be read once `tiles` says what each stands for."""

    def __init__(self, message: str, symbols: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.symbols = tuple(symbols)
        """All of them, in the order in which they first appear."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`, with the likely one if it is a typo."""
    names = list(known)
    close = get_close_matches(str(name), names, n=1) or [
        each for each in names if each.startswith(f"{name}_")
    ]
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what} {name!r}; {hint}")


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the name of a file or table in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise

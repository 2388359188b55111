"""A progress bar for long work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar that shows after a second, and only on a terminal. Yields what to call with the share done."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda share: None
        return
    from tqdm import tqdm  # only a terminal needs it

    layout = "{desc}: {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(desc=label, total=1, delay=1, leave=False, bar_format=layout) as bar:

        def report(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield report

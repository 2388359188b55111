"""A run's numbers as files for a spreadsheet or for numpy."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.errors import InputError, unknown
from gridlab.formats.disk import PathName, replacing
from gridlab.formats.spreadsheet import as_text, write_csv
from gridlab.mdp import Floats
from gridlab.runs.frame import Frame
from gridlab.runs.run import Run

TABLES = ("values", "q", "policy", "trace")
TABLE_SUFFIXES = (".csv", ".npz")

_KINDS = ("evaluation", "improvement", "both")
_CHUNK = 20_000


def save_table(
    source: Run | Frame,
    path: PathName,
    table: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> None:
    """Write one of TABLES, by the file's extension. With none named: a CSV of values, or an .npz of all.

    `progress` hears the share done, and may raise to cancel; an old file then stays as it was.
    """
    frame = source.frame() if isinstance(source, Run) else source
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"a table's file name must end in {' or '.join(TABLE_SUFFIXES)}, not {suffix!r}")
    if table not in (None, *TABLES):
        raise unknown("table", table, TABLES)
    if suffix == ".csv":
        marked = not "".join([*frame.mdp.names, *frame.mdp.actions]).isascii() and table != "trace"
        write_csv(path, _csv_rows(frame, table or "values", progress), marked)
        return
    arrays = {name: table_of(frame, name) for name in ([table] if table else TABLES)}
    arrays |= {"states": np.array(frame.mdp.names)} if frame.mdp.names else {}
    with replacing(path) as temporary, temporary.open("wb") as archive:
        np.savez(archive, actions=np.array(frame.mdp.actions), **arrays)  # type: ignore[arg-type]


def table_of(frame: Frame, table: str) -> np.ndarray[Any, Any]:
    """Values by [row, column], Q or the policy by [row, column, action], or the trace so far as records.

    What does not apply, such as a wall's value or a barred action's q, is nan.
    """
    mdp = frame.mdp
    states = np.arange(mdp.states)
    match table:
        case "values":
            return mdp.value_grid(frame.values)
        case "q":
            return mdp.action_grid(np.where(mdp.allowed(), frame.q(states), np.nan))
        case "policy":
            return mdp.action_grid(frame.policy(states))
        case _:
            return frame.history[frame.history["position"] <= frame.position]


def _csv_rows(
    frame: Frame, table: str, progress: Callable[[float], None] | None
) -> Iterator[Iterable[object]]:
    """A grid's values stand as the grid does. Any other table has headings, and a row for each state."""
    mdp, numbers = frame.mdp, table_of(frame, table)
    names, labels = numbers.dtype.names or (), tuple[str, ...]()
    if table == "trace":
        yield names
        numbers = np.column_stack([numbers[name] for name in names])
    elif mdp.names:
        yield ("state", *(["value"] if table == "values" else map(as_text, mdp.actions)))
        numbers, labels = numbers.reshape(mdp.states, -1), tuple(map(as_text, mdp.names))
    elif table != "values":
        yield ("row", "column", *mdp.actions)
        cells = np.indices(mdp.shape).reshape(2, -1).T
        numbers = np.hstack([cells, numbers.reshape(len(cells), -1)])
    step = max(1, _CHUNK // numbers.shape[1])
    for start in range(0, len(numbers), step):
        if progress:
            progress(start / len(numbers))
        fields = _fields(numbers[start : start + step])
        if "kind" in names:
            fields[:, names.index("kind")] = [_KINDS[kind] for kind in fields[:, names.index("kind")]]
        if labels:
            fields = np.column_stack([np.array(labels[start : start + step], object), fields])
        yield from fields.tolist()


def _fields(numbers: Floats) -> np.ndarray[Any, Any]:
    """Whole numbers without a point, others with every digit, and nan as an empty cell."""
    fields = numbers.astype(object)
    whole = (abs(numbers) < 1e15) & (numbers == np.floor(numbers))
    fields[whole], fields[np.isnan(numbers)] = numbers[whole].astype(np.int64), ""
    return fields

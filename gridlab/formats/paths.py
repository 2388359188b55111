"""The paths of first policies and of varied worlds. A world file names them from its own folder."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab.formats.disk import PathName
from gridlab.formats.toml_text import edited
from gridlab.options import listed
from gridlab.worlds.base import BaseWorld

Move = Callable[[Path], Path]
_PATH_KEYS = "policy", "world"


def folder_of(file: PathName) -> Path:
    folder = Path(file).absolute().parent
    return folder.resolve() if ".." in folder.parts else folder


def paths_in(table: Mapping[str, Any]) -> list[Path]:
    """Those in a table of options, or in an experiment's."""
    paths: list[Path] = []

    def note(path: Path) -> Path:
        paths.append(path)
        return path

    _moved(table, note)
    return paths


def with_paths(world: BaseWorld, move: Move) -> BaseWorld:
    def moved_step(step: Mapping[str, Any]) -> Mapping[str, Any]:
        experiment = _moved(step.get("experiment"), move)
        return (
            step if experiment == step.get("experiment") else edited(step, {**step, "experiment": experiment})
        )

    run, experiment = _moved(world.run, move), _moved(world.experiment, move)
    steps = tuple(map(moved_step, world.steps))
    unchanged = (run, experiment, steps) == (world.run, world.experiment, world.steps)
    return world if unchanged else replace(world, run=run, experiment=experiment, steps=steps)


def moved_grids(grids: Any, move: Move) -> Any:
    """An experiment's `vary`, in which one text may list several paths."""
    if isinstance(grids, list | tuple):
        return [moved_grids(grid, move) for grid in grids]
    if not isinstance(grids, Mapping):
        return grids
    lists = {key: listed(given) if isinstance(given, str) else given for key, given in grids.items()}
    return {**grids} | {key: moved for key, moved in _moved(lists, move).items() if moved != lists[key]}


def seen_from(folder: Path, file: Path) -> Path:
    """The path of a file, relative to the folder if it is inside it."""
    file = file.absolute()
    return file.relative_to(folder) if file.is_relative_to(folder) else file


def _moved(value: Any, move: Move, key: str = "") -> Any:
    if key == "vary":
        return moved_grids(value, move)
    if isinstance(value, Mapping):
        return {name: _moved(part, move, name) for name, part in value.items()}
    if key in _PATH_KEYS and isinstance(value, list | tuple):
        return [_moved(part, move, key) for part in value]
    is_path = key in _PATH_KEYS and isinstance(value, str) and Path(value).suffix[1:2].isalpha()
    return move(Path(value)).as_posix() if is_path else value

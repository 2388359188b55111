"""The .gridlab file: a world as TOML that a person can type."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab.errors import InputError, within
from gridlab.formats.disk import MAX_FILE_BYTES, PathName, replacing, with_plain_newlines
from gridlab.formats.toml_comments import comments_in
from gridlab.formats.toml_text import edited, read_toml
from gridlab.formats.world_table import world_from_table, world_table
from gridlab.worlds.base import BaseWorld

SUFFIX = ".gridlab"


def is_world_path(path: PathName) -> bool:
    """Whether a world may be saved under this name. A plain map is never written over."""
    return Path(path).suffix.lower() == SUFFIX


def parse_world(text: str) -> BaseWorld:
    """The world that a file's text describes. It may be unfinished: `check` says whether it can be run."""
    return replace(world_from_table(read_toml(with_plain_newlines(text))), source=text)


def world_text(world: BaseWorld) -> str:
    """The text of a world's file, with the comments and layout of the one that it came from."""
    from gridlab.formats.toml_edit import is_unchanged, rewrite_toml  # opening doesn't need tomlkit

    if source := with_plain_newlines(world.source):
        with suppress(InputError):
            typed = read_toml(source)
            before, after = world_table(world_from_table(typed), typed), world_table(world, typed)
            if is_unchanged(before, after):
                return world.source
            text = rewrite_toml(source, before, after)
            if world_table(parse_world(text), typed) == after:
                return text.replace("\n", "\r\n") if "\r\n" in world.source else text
    # A layout that can't take the change gives way, and its comments go on top.
    text = "\n".join([*comments_in(source), rewrite_toml("", {}, world_table(world))])
    parse_world(text)  # what is past a limit would not open again
    return text


def with_paths(world: BaseWorld, move: Callable[[Path], Path]) -> BaseWorld:
    """Change the paths of the first policy and of varied worlds: a world file names them from its folder."""

    def moved(value: Any, key: str = "") -> Any:
        if isinstance(value, Mapping):
            return {name: moved(part, name) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return [moved(part, key) for part in value]
        if key not in ("policy", "world") or not isinstance(value, str):
            return value
        if key == "world" and "," in value and ";" not in value:
            return [moved(part.strip(), key) for part in value.split(",")]
        return move(Path(value)).as_posix() if Path(value).suffix[1:2].isalpha() else value

    def moved_step(step: Mapping[str, Any]) -> Mapping[str, Any]:
        experiment = moved(step.get("experiment"))
        return (
            step if experiment == step.get("experiment") else edited(step, {**step, "experiment": experiment})
        )

    run, experiment, steps = moved(world.run), moved(world.experiment), tuple(map(moved_step, world.steps))
    unchanged = (run, experiment, steps) == (world.run, world.experiment, world.steps)
    return world if unchanged else replace(world, run=run, experiment=experiment, steps=steps)


def _seen_from(folder: Path, file: Path) -> Path:
    """The path of a file, relative to the folder if it is inside it."""
    file = file.absolute()
    return file.relative_to(folder) if file.is_relative_to(folder) else file


def save_world(world: BaseWorld, path: PathName) -> None:
    """Write the whole file, or leave the old one as it was."""
    with within(f"can't save {path}"):
        if not is_world_path(path):
            raise InputError(f"a world's file name must end in {SUFFIX}")
        world = with_paths(world, lambda file: _seen_from(Path(path).absolute().parent, file))
        data = world_text(world).encode(errors="replace")
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"the file would be too large: the limit is {MAX_FILE_BYTES // 1_000_000} MB")
    with replacing(path) as temporary:
        temporary.write_bytes(data)

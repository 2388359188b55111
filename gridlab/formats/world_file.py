"""The .gridlab file: a world as TOML that a person can type."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gridlab.errors import InputError, within
from gridlab.formats.disk import MAX_FILE_BYTES, PathName, replacing, with_plain_newlines
from gridlab.formats.paths import folder_of, seen_from, with_paths
from gridlab.formats.toml_comments import comments_in
from gridlab.formats.toml_text import read_toml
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


def save_world(world: BaseWorld, path: PathName) -> None:
    """Write the whole file, or leave the old one as it was."""
    with within(f"can't save {path}"):
        if not is_world_path(path):
            raise InputError(f"a world's file name must end in {SUFFIX}")
        world = with_paths(world, partial(seen_from, folder_of(path)))
        data = world_text(world).encode(errors="replace")
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"the file would be too large: the limit is {MAX_FILE_BYTES // 1_000_000} MB")
    with replacing(path) as temporary:
        temporary.write_bytes(data)

"""gridlab [WORLD]: open the app."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gridlab.cli.given import code_options_from, options_from, rules_from, tiles_from
from gridlab.coursework.lessons import LESSONS, check_steps, load_lesson
from gridlab.errors import InputError, within
from gridlab.formats.loading import BUNDLED, load_draft
from gridlab.gui.app.start import last_file, main, read_asking
from gridlab.gui.model.interpreter import claim_process
from gridlab.options import parse_options
from gridlab.render.headless import check_libraries
from gridlab.worlds.base import BaseWorld

if TYPE_CHECKING:
    from gridlab.gui.model.watched_code import WatchedCode


def run(arguments: Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version  # too slow to import for every launch

        print(f"gridlab {version('gridlab')}")
        return 0
    code = _code(arguments)
    world, path = _reopened(arguments) or _opened(arguments)
    claim_process()
    return main(world, path, code)


def _reopened(arguments: Namespace) -> tuple[BaseWorld, Path] | None:
    """The last file, if it still opens. Rules and tiles that are given alone are for the default world."""
    if not (arguments.world or rules_from(arguments) or tiles_from(arguments)):
        path = Path(last_file())
        with suppress(InputError, OSError):
            if path.is_file():  # reading a pipe again could wait for ever
                return load_draft(path), path
    return None


def _opened(arguments: Namespace) -> tuple[BaseWorld, Path | None]:
    name = arguments.world or BUNDLED[0]

    def read(answers: dict[str, str]) -> BaseWorld:
        pairs = [tiles_from(arguments), *map("=".join, answers.items())]
        return load_draft(name, ",".join(filter(None, pairs)))

    world = (load_lesson(name) if name in LESSONS else read_asking(read)).with_rules(**rules_from(arguments))
    with within(name):
        check_steps(world)
    return world, None if name in (*BUNDLED, *LESSONS) else Path(name)


def _code(arguments: Namespace) -> "WatchedCode | None":
    judged_as = {"algorithm": arguments.algorithm} if arguments.algorithm else {}
    options = code_options_from(arguments, **judged_as, **options_from(arguments))
    if arguments.code is None:
        return None
    from gridlab.programs.program import Program

    program = Program.named(arguments.code)
    check_libraries()
    from gridlab.gui.model.watched_code import WatchedCode, code_options

    if program.function:
        options["function"] = program.function
    return WatchedCode(program.path, parse_options(code_options(None), options, "option"))

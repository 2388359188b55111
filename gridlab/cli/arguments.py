"""The command line's grammar. Flags come from the declared options."""

import argparse
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from gridlab.algorithms.catalogue import CATALOGUE, OPTIONS
from gridlab.algorithms.shared_options import POLICY
from gridlab.coursework.checking.options import CHECK_OPTIONS
from gridlab.errors import InputError, unknown
from gridlab.experiments.design import KEYED_OPTIONS
from gridlab.experiments.measures import MEASURE
from gridlab.formats.loading import load
from gridlab.options import Option, parse_options
from gridlab.programs import options as program_options
from gridlab.programs.options import PROGRAM_OPTIONS, TIMEOUT
from gridlab.programs.options import TABLE as CODE_TABLE
from gridlab.render.export_options import EXPERIMENT_OPTIONS, LESSON, PICTURE_OPTIONS, TABLE
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.generators import GENERATOR_OPTIONS, GENERATORS
from gridlab.worlds.parameters import PARAMETER_OPTIONS
from gridlab.worlds.rules import RULE_OPTIONS

COMMANDS = {
    "list": "name the bundled worlds and the algorithms",
    "new": "make a seeded, solvable lake, maze or set of rooms",
    "solve": "the optimum, by the fastest method",
    "run": "run an algorithm to its end, or for a count",
    "experiment": "vary algorithms, options, rules or worlds, over many seeds",
    "compare": "the experiment of six planning methods on one world",
    "export": "write a figure, an animation or a table",
    "check": "compare your values, policy or program with the right ones",
    "mark": "check a folder of programs or tables, and write the marks",
}
OR = "--or"
_TILES_HELP = "what each foreign symbol of a plain map stands for: a tile, or the reward of an exit"
_OUTPUT_HELP = "a figure (.png, .svg, .pdf), an animation (.gif) or a table (.csv, .npz)"
_EXPORT_OPTIONS = (*PICTURE_OPTIONS, TABLE, LESSON)


class _Parser(argparse.ArgumentParser):
    """An argument parser that takes no abbreviations, and raises InputError instead of exiting."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments of a command line. Their `command` is None when the app is to open."""
    words = _with_values_attached(words)
    if not words or words[0] not in COMMANDS:
        if words and get_close_matches(words[0], COMMANDS, cutoff=0.75) and not Path(words[0]).exists():
            raise unknown("command", words[0], COMMANDS)
        return _app_parser().parse_args(words, argparse.Namespace(command=None))
    command = words[0]
    parser = _Parser(prog=f"gridlab {command}", description=COMMANDS[command].capitalize() + ".")
    if command == "new":
        return _with_generator(parser).parse_args(words[1:], argparse.Namespace(command=command))
    if command == "experiment":
        _add_world(parser, nargs="?")
        _add_experiment(parser)
    elif command == "mark":
        _add_world(parser, nargs="+")
    elif command != "list":
        _add_world(parser)
    if command in ("run", "experiment", "export", "check", "mark"):
        parser.add_argument("--algorithm", metavar="NAME", help=f"one of {', '.join(CATALOGUE)}")
        _add_flags(parser, "the algorithm's options", OPTIONS.values())
    if command == "check":
        parser.add_argument(
            "answer", metavar="ANSWER", nargs="?", help="a file of values, Q-values or a policy"
        )
        parser.add_argument("--code", metavar="FILE[:FUNCTION]", help="a program to run and judge")
    if command == "mark":
        folders = parser.add_mutually_exclusive_group(required=True)
        folders.add_argument("--code", metavar="FOLDER[:FUNCTION]", help="the programs to run and judge")
        folders.add_argument("--answers", metavar="FOLDER", help="the tables to judge")
        parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the CSV of marks")
    if command in ("check", "mark"):
        _add_flags(parser, "how to judge", (*CHECK_OPTIONS, program_options.TIMEOUT, program_options.TABLE))
    if command in ("run", "export"):
        _add_watching(parser, "--table" if command == "run" else "--code-table", [TIMEOUT])
    if command == "export":
        parser.add_argument("-o", "--output", metavar="FILE", required=True, help=_OUTPUT_HELP)
        _add_flags(parser, "what to export", _EXPORT_OPTIONS)
    else:
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser.parse_intermixed_args(words[1:], argparse.Namespace(command=command))


def _with_values_attached(words: Sequence[str]) -> list[str]:
    """The words with `--flag -1/3` as `--flag=-1/3`, since argparse would take such a value for a flag."""
    attached: list[str] = []
    for word in words:
        if attached and re.fullmatch(r"--[\w-]+", attached[-1]) and re.match(r"-[^-a-zA-Z]", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


def _app_parser() -> argparse.ArgumentParser:
    listing = "".join(f"\n  {name:12}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="gridlab",
        usage="gridlab [WORLD] [options]\n       gridlab COMMAND ...",
        description=f"Opens the app, unless a command is given.\n\ncommands, each with --help:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version, and exit")
    _add_world(parser, nargs="?")
    parser.add_argument("--algorithm", metavar="NAME", help="what to judge the program of --code as")
    _add_watching(parser, "--table", [POLICY, *PROGRAM_OPTIONS])
    return parser


def _with_generator(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("kind", metavar="KIND", help=f"one of {', '.join(GENERATORS)}")
    parser.add_argument("--size", metavar="N", help="the side, or rows and columns such as 6x8")
    several = "a world file; without it the world is printed. With --seed 1..30, {seed} stands for each"
    parser.add_argument("-o", "--output", metavar="FILE", help=several)
    _add_flags(parser, "the generator's options", GENERATOR_OPTIONS.values())
    _add_flags(parser, "rules, which override the generator's", RULE_OPTIONS)
    return parser


def _add_experiment(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the experiment; without --vary, the one that the world has saved")
    varying = (
        "algorithm, world, an option or a rule, and its values: 0.1,0.5 or 0..1:21. The last varies fastest"
    )
    group.add_argument("--vary", metavar="NAME=A,B", action="append", help=varying)
    another = "begin another set of --vary, whose settings follow these"
    group.add_argument("--or", dest="vary", action="append_const", const=OR, help=another)
    group.add_argument("--measure", metavar="A,B", action="append", help=MEASURE.help)
    written = "a figure of the first measure (.png, .svg, .pdf), or a table (.csv); it may be repeated"
    group.add_argument("-o", "--output", metavar="FILE", action="append", help=written)
    _add_flags(parser, "seeds, and what is written", (*KEYED_OPTIONS, *EXPERIMENT_OPTIONS))


def _add_world(parser: argparse.ArgumentParser, **settings: Any) -> None:
    parser.add_argument("world", metavar="WORLD", help="a path, or a bundled name", **settings)
    parser.add_argument("--tiles", metavar="w=#,0=.", action="append", help=_TILES_HELP)
    _add_flags(parser, "rules, which override the world's", RULE_OPTIONS)
    _add_flags(parser, "parameters of the gambler's problem and of car rental", PARAMETER_OPTIONS)


def _add_watching(parser: argparse.ArgumentParser, table_flag: str, options: Iterable[Option]) -> None:
    parser.add_argument("--code", metavar="FILE[:FUNCTION]", help="a program to run in the algorithm's place")
    parser.add_argument(table_flag, dest="code_table", metavar="NAME", help=CODE_TABLE.help)
    _add_flags(parser, "with --code", options)


def _add_flags(parser: argparse.ArgumentParser, title: str, options: Iterable[Option]) -> None:
    group = parser.add_argument_group(title)
    for option in options:
        flag, text = f"--{option.name.replace('_', '-')}", option.help.replace("%", "%%")
        if option.kind == "switch":
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            choices = f" One of {', '.join(option.choices)}." if option.kind == "choice" else ""
            placeholder = {"number": "X", "integer": "N", "subset": "A,B"}.get(option.kind, "NAME")
            group.add_argument(flag, metavar=placeholder, help=text + choices)


def _given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def rules_from(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, (option.name for option in (*RULE_OPTIONS, *PARAMETER_OPTIONS)))


def tiles_from(arguments: argparse.Namespace) -> str:
    """All that was typed after --tiles, which may be given more than once."""
    return ",".join(arguments.tiles or [])


def world_from(arguments: argparse.Namespace) -> BaseWorld:
    return load(arguments.world, tiles_from(arguments), **rules_from(arguments))


def options_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The algorithm's options that were typed."""
    return _given(arguments, OPTIONS)


def generator_options_from(arguments: argparse.Namespace) -> dict[str, Any]:
    return _given(arguments, GENERATOR_OPTIONS)


def code_options_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options for a program that were typed, and that no algorithm could take in its place."""
    names = ["timeout", "code_table", *(() if arguments.command else ("algorithm", *OPTIONS))]
    given = {name.removeprefix("code_"): value for name, value in _given(arguments, names).items()}
    if given and arguments.code is None:
        raise InputError(f"--{next(iter(given))} is for a program, and there is no --code")
    return given


def check_options_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options of `check` that were typed."""
    return _given(arguments, (option.name for option in CHECK_OPTIONS))


def export_choices_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options of `export` that were typed, checked."""
    typed = _given(arguments, (option.name for option in _EXPORT_OPTIONS))
    return parse_options(_EXPORT_OPTIONS, typed, "option")

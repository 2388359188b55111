"""The command line's grammar. Flags come from the declared options, and a command loads only its own."""

import argparse
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from gridlab.algorithms.catalogue import CATALOGUE, OPTIONS
from gridlab.algorithms.shared_options import POLICY
from gridlab.cli.given import CODE_TABLE, OR, flag_of
from gridlab.coursework.checking.options import CHECK_OPTIONS
from gridlab.errors import InputError, unknown
from gridlab.options import Option
from gridlab.programs.options import PROGRAM_OPTIONS, TIMEOUT
from gridlab.worlds.parameters import PARAMETER_OPTIONS
from gridlab.worlds.rules import RULE_OPTIONS


class _Parser(ArgumentParser):
    """An argument parser that takes no abbreviations, and raises InputError instead of exiting."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse(words: Sequence[str]) -> Namespace:
    """The arguments of a command line. Their `command` is None when the app is to open."""
    words = _with_values_attached(words)
    name = words[0] if words else ""
    if command := COMMANDS.get(name):
        usage = f"gridlab {name} {command.required} [options]".replace("  ", " ")
        parser = _Parser(prog=f"gridlab {name}", usage=usage, description=command.summary.capitalize() + ".")
        command.add_arguments(parser)
        return parser.parse_intermixed_args(words[1:], Namespace(command=name))
    if get_close_matches(name, COMMANDS, cutoff=0.75) and not Path(name).exists():
        raise unknown("command", name, COMMANDS)
    return _app_parser().parse_args(words, Namespace(command=None))


def _with_values_attached(words: Sequence[str]) -> list[str]:
    """The words with `--flag -1/3` as `--flag=-1/3`, since argparse would take such a value for a flag."""
    attached: list[str] = []
    for word in words:
        if attached and re.fullmatch(r"--[\w-]+", attached[-1]) and re.match(r"-[^-a-zA-Z]", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached


# The commands


def _app_parser() -> ArgumentParser:
    listing = "".join(f"\n  {name:12}{command.summary}" for name, command in COMMANDS.items())
    parser = _Parser(
        prog="gridlab",
        usage="gridlab [WORLD] [options]\n       gridlab COMMAND ...",
        description=f"Opens the app, unless a command is given.\n\ncommands, each with --help:{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version, and exit")
    _add_world(parser, nargs="?")
    parser.add_argument("--algorithm", metavar="NAME", help="what to judge the program of --code as")
    _add_code(parser, (POLICY, *PROGRAM_OPTIONS))
    return parser


def _new(parser: ArgumentParser) -> None:
    from gridlab.worlds.generators import GENERATOR_OPTIONS, GENERATORS

    parser.add_argument("kind", metavar="KIND", help=f"one of {', '.join(GENERATORS)}")
    parser.add_argument("--size", metavar="N", help="the side, or rows and columns such as 6x8")
    several = "a world file; without it the world is printed. With --seed 1..30, {seed} stands for each"
    _add_output(parser, several)
    _add_flags(parser, "the generator's options", GENERATOR_OPTIONS.values())
    _add_flags(parser, "rules, which override the generator's", RULE_OPTIONS)


def _solve(parser: ArgumentParser) -> None:
    _add_json(parser)
    _add_world(parser)


def _run(parser: ArgumentParser) -> None:
    _solve(parser)
    _add_algorithm(parser)
    _add_code(parser)


def _experiment(parser: ArgumentParser) -> None:
    from gridlab.experiments.design import KEYED_OPTIONS
    from gridlab.experiments.measures import MEASURE
    from gridlab.render.export_options import EXPERIMENT_OPTIONS

    _add_json(parser)
    written = "a figure of the first measure (.png, .svg, .pdf), or a table (.csv); it may be repeated"
    _add_output(parser, written, action="append")
    group = parser.add_argument_group("the experiment; without --vary, the one that the world has saved")
    varying = (
        "algorithm, world, an option or a rule, and its values: 0.1,0.5 or 0..1:21. The last varies fastest"
    )
    group.add_argument("--vary", metavar="NAME=A,B", action="append", help=varying)
    another = "begin another set of --vary, whose settings follow these"
    group.add_argument("--or", dest="vary", action="append_const", const=OR, help=another)
    group.add_argument("--measure", metavar="A,B", action="append", help=MEASURE.help)
    _add_flags(parser, "seeds, and what is written", (*KEYED_OPTIONS, *EXPERIMENT_OPTIONS))
    _add_world(parser, nargs="?")
    _add_algorithm(parser)


def _export(parser: ArgumentParser) -> None:
    from gridlab.render.export_options import LESSON, PICTURE_OPTIONS, TABLE

    written = "a figure (.png, .svg, .pdf), an animation (.gif) or a table (.csv, .npz)"
    _add_output(parser, written, required=True)
    _add_flags(parser, "what to export", (*PICTURE_OPTIONS, TABLE, LESSON))
    _add_world(parser)
    _add_algorithm(parser)
    _add_code(parser)


def _check(parser: ArgumentParser) -> None:
    parser.add_argument("--code", metavar="FILE[:FUNCTION]", help="a program to run and judge")
    _add_judging(parser)
    parser.add_argument("answer", metavar="ANSWER", nargs="?", help="a file of values, Q-values or a policy")


def _mark(parser: ArgumentParser) -> None:
    folders = parser.add_mutually_exclusive_group(required=True)
    folders.add_argument("--code", metavar="FOLDER[:FUNCTION]", help="the programs to run and judge")
    folders.add_argument("--answers", metavar="FOLDER", help="the tables to judge")
    _add_output(parser, "the CSV of marks", required=True)
    _add_judging(parser, nargs="+")


# What several commands share


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def _add_output(parser: ArgumentParser, what: str, **settings: Any) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help=what, **settings)


def _add_world(parser: ArgumentParser, **settings: Any) -> None:
    parser.add_argument("world", metavar="WORLD", help="a path, or a bundled name", **settings)
    meanings = "what each foreign symbol of a plain map stands for: a tile, or the reward of an exit"
    parser.add_argument("--tiles", metavar="w=#,0=.", action="append", help=meanings)
    _add_flags(parser, "rules, which override the world's", RULE_OPTIONS)
    _add_flags(parser, "parameters of the gambler's problem and of car rental", PARAMETER_OPTIONS)


def _add_algorithm(parser: ArgumentParser) -> None:
    parser.add_argument("--algorithm", metavar="NAME", help=f"one of {', '.join(CATALOGUE)}")
    _add_flags(parser, "the algorithm's options", OPTIONS.values())


def _add_code(parser: ArgumentParser, options: Iterable[Option] = (TIMEOUT,)) -> None:
    parser.add_argument("--code", metavar="FILE[:FUNCTION]", help="a program to run in the algorithm's place")
    _add_flags(parser, "with --code", (*options, CODE_TABLE))


def _add_judging(parser: ArgumentParser, **world_settings: Any) -> None:
    _add_json(parser)
    _add_flags(parser, "how to judge", (*CHECK_OPTIONS, TIMEOUT, CODE_TABLE))
    _add_world(parser, **world_settings)
    _add_algorithm(parser)


def _add_flags(parser: ArgumentParser, title: str, options: Iterable[Option]) -> None:
    group = parser.add_argument_group(title)
    for option in options:
        flag, text = flag_of(option.name), option.help.replace("%", "%%")
        if option.kind == "switch":
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            choices = f" One of {', '.join(option.choices)}." if option.kind == "choice" else ""
            placeholder = {"number": "X", "integer": "N", "subset": "A,B"}.get(option.kind, "NAME")
            group.add_argument(flag, metavar=placeholder, help=text + choices)


class Subcommand(NamedTuple):
    add_arguments: Callable[[ArgumentParser], None]
    required: str
    summary: str


COMMANDS = {
    "list": Subcommand(_add_json, "", "name the bundled worlds, the lessons and the algorithms"),
    "new": Subcommand(_new, "KIND", "make a seeded, solvable lake, maze or set of rooms"),
    "solve": Subcommand(_solve, "WORLD", "the optimum, by the fastest method"),
    "run": Subcommand(_run, "WORLD", "run an algorithm to its end, or for a count"),
    "experiment": Subcommand(
        _experiment, "[WORLD]", "vary algorithms, options, rules or worlds, over many seeds"
    ),
    "compare": Subcommand(_solve, "WORLD", "the experiment of six planning methods on one world"),
    "export": Subcommand(_export, "WORLD -o FILE", "write a figure, an animation or a table"),
    "check": Subcommand(
        _check, "WORLD (ANSWER | --code FILE)", "compare your values, policy or program with the right ones"
    ),
    "mark": Subcommand(
        _mark,
        "WORLD... (--code FOLDER | --answers FOLDER) -o FILE",
        "check a folder of programs or tables, and write the marks",
    ),
}

"""Check my answer: is a table of values, Q-values or a policy right, and if not, why not?"""

import re
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gridlab.coursework.checking.learners import LearnerCheck
from gridlab.coursework.checking.options import CHECK_OPTIONS, AnswerKind, check_options
from gridlab.coursework.checking.planners import PlannerCheck
from gridlab.coursework.checking.rounding import is_untouched
from gridlab.coursework.checking.verdict import Verdict, verdict_on
from gridlab.coursework.code_answers import check_code
from gridlab.errors import InputError, within
from gridlab.formats.loading import load
from gridlab.formats.number_tables.reading import CellTable, parse_table, read_table, table_from_object
from gridlab.mdp import MDP
from gridlab.numerals import counted
from gridlab.options import Option
from gridlab.programs.program import SUFFIXES, Program, split_name
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rules import RULE_OPTIONS

__all__ = ["Answer", "Verdict", "check", "check_answer", "check_frame"]

Answer = str | PathLike[str] | Mapping[Any, Any] | Sequence[Any] | ArrayLike
"""The text of a table, the Path of a file that holds one, or an array, a list or a dictionary."""

_FILE_NAME = re.compile(r"[^\n]*\.(csv|tsv|txt|npy|json|dat|out|py|ipynb)", re.IGNORECASE)
_NOUNS = {"values": "values", "q": "Q-values", "policy": "a policy"}


def check(
    world: BaseWorld | str | PathLike[str],
    answer: Answer | Callable[..., Any] | None = None,
    algorithm: str | None = None,
    *,
    code: str | PathLike[str] | None = None,
    **options: Any,
) -> Verdict:
    """The verdict of `gridlab check`. The world and the answer may be files' names; keywords are flags.

    A function, or the program that `code` names, is run in a child process.
    """
    rules = _taken(options, RULE_OPTIONS)
    world = world.with_rules(**rules) if isinstance(world, BaseWorld) else load(world, **rules)
    if (answer is None) == (code is None):
        raise InputError("give one thing to check: a table, a function, or code=FILE[:FUNCTION]")
    if callable(answer):
        return check_code(world, Program.of(answer), algorithm, **options)
    if answer is None:
        return check_code(world, Program.named(code or ""), algorithm, **options)
    if isinstance(answer, str) and _FILE_NAME.fullmatch(answer):
        answer = Path(answer)
    return check_answer(world, answer, algorithm, **options)


def check_answer(
    world: BaseWorld,
    answer: Answer,
    algorithm: str | None = None,
    *,
    place: Place = END,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Verdict:
    """Compare with an algorithm at a place of its run. With no algorithm and no options, with the optimum.

    `options` are CHECK_OPTIONS or the algorithm's. `progress` hears the share done, and may raise.
    """
    choices = check_options(world, _taken(options, CHECK_OPTIONS))
    table = _read(answer, world.mdp)
    run = Run(world, algorithm or (None if options else "optimum"), progress=progress, **options)
    if not run.spec.learns:
        run.go_to(place)
    return _verdict(run.frame(), table, progress, **choices)


def check_frame(
    frame: Frame, answer: Answer, progress: Callable[[float], None] | None = None, **options: Any
) -> Verdict:
    """Compare with a moment of a run, such as the one that the window shows. `options` are CHECK_OPTIONS."""
    return _verdict(frame, _read(answer, frame.mdp), progress, **check_options(frame.world, options))


def _taken(keywords: dict[str, Any], options: Sequence[Option]) -> dict[str, Any]:
    """Remove these options' keywords, and return them."""
    return {option.name: keywords.pop(option.name) for option in options if option.name in keywords}


def _read(answer: Answer, mdp: MDP) -> CellTable:
    if isinstance(answer, str):
        return parse_table(answer, mdp)
    if isinstance(answer, PathLike):
        with within(answer):
            if split_name(answer)[0].suffix in SUFFIXES:
                raise InputError("this is a program, and none is run unless you name it with --code")
            return read_table(answer, mdp)
    return table_from_object(answer, mdp)


def _verdict(
    frame: Frame,
    table: CellTable,
    progress: Callable[[float], None] | None,
    tolerance: float | None,
    kind: AnswerKind | None,
) -> Verdict:
    kinds = _kinds(table, frame.mdp, kind)
    marker = (LearnerCheck if frame.spec.learns else PlannerCheck)(frame, _never_falling(progress))
    return verdict_on(frame.world, marker.marks(table, kinds, tolerance), _standard(frame), marker.optimum)


def _kinds(table: CellTable, mdp: MDP, chosen: AnswerKind | None) -> list[AnswerKind]:
    """What the table could be, numbers before a policy. Zeros are a policy only if that is said."""
    kinds: list[AnswerKind] = []
    if not table.named:
        kinds.append("values" if table.numbers.shape[1] == 1 else "q")
    is_said = chosen or table.named or table.action_numbers is not None
    if table.as_policy(mdp) is not None and (is_said or not is_untouched(table, mdp)):
        kinds.append("policy")
    if chosen and chosen not in kinds:
        possible = " or ".join(_NOUNS[kind] for kind in kinds)
        raise InputError(f"the table can be read as {possible}, but not as {_NOUNS[chosen]}")
    return [chosen] if chosen else kinds


def _never_falling(progress: Callable[[float], None] | None) -> Callable[[float], None]:
    """A check is several searches, each of which reports its own share."""
    furthest = 0.0

    def report(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, min(share, 0.95))
        if progress:
            progress(furthest)

    return report


def _standard(frame: Frame) -> str:
    """What an answer is compared with, in words."""
    spec, algorithm = frame.spec, frame.algorithm
    if spec.learns:
        return f"what {spec.label} should learn"
    if not spec.takes_steps:
        return "the optimum"
    if frame.ending and frame.ending.final:
        return f"{spec.label} at its end"
    unit = spec.units[1] if algorithm.clock[spec.units[1]] % 1 == 0 else spec.units[0]
    return f"{spec.label} after {counted(algorithm.counts[f'{unit}s'], unit)}"

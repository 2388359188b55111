"""gridlab check."""

import json
from argparse import Namespace
from itertools import compress
from pathlib import Path

import numpy as np

from gridlab.cli.given import judging_options_from, world_from
from gridlab.cli.progress import progress_bar
from gridlab.coursework.answers import Verdict, check_answer
from gridlab.coursework.code_answers import CodeVerdict, check_code
from gridlab.errors import InputError
from gridlab.programs.program import Program

_MOST_DRAWN = 40
_EXIT_STATUS = {True: 0, False: 1, None: 4}


def run(arguments: Namespace) -> int:
    if (arguments.answer is None) == (arguments.code is None):
        raise InputError("give one thing to check: a file of values, or a program with --code")
    world, algorithm = world_from(arguments), arguments.algorithm
    options = judging_options_from(arguments)
    verdict: Verdict
    with progress_bar("check") as progress:
        if arguments.code is None:
            verdict = check_answer(world, Path(arguments.answer), algorithm, progress=progress, **options)
        else:
            verdict = check_code(
                world, Program.named(arguments.code), algorithm, progress=progress, **options
            )
    print(json.dumps(verdict.to_json()) if arguments.json else _as_text(verdict, world.mdp.names))
    return _EXIT_STATUS[verdict.right]


def _as_text(verdict: Verdict, names: tuple[str, ...]) -> str:
    opening = "\n".join(filter(None, [verdict.summary, verdict.diagnosis, verdict.measures]))
    if isinstance(verdict, CodeVerdict):
        return "\n\n".join(str(part) for part in (opening, verdict.difference, verdict.arithmetic) if part)
    if verdict.first is None:
        return opening
    wrong = _wrong_states(verdict, names) if names else _wrong_cells(verdict, verdict.first)
    return "\n\n".join(str(part) for part in (opening, wrong, verdict.difference, verdict.arithmetic) if part)


def _wrong_states(verdict: Verdict, names: tuple[str, ...]) -> str:
    wrong = list(compress(names, verdict.wrong[0]))
    more = f" and {len(wrong) - _MOST_DRAWN:,} more" if len(wrong) > _MOST_DRAWN else ""
    return f"Wrong states: {', '.join(wrong[:_MOST_DRAWN])}{more}"


def _wrong_cells(verdict: Verdict, first: tuple[int, int]) -> str:
    top, left = (
        0 if size <= _MOST_DRAWN else at for at, size in zip(first, verdict.wrong.shape, strict=True)
    )
    shown = verdict.wrong[top : top + _MOST_DRAWN, left : left + _MOST_DRAWN]
    corner = "" if shown.shape == verdict.wrong.shape else f", from {top, left}"
    grid = "\n".join(" ".join(row) for row in np.where(shown, "×", "·"))
    return f"Wrong cells (×){corner}\n{grid}"

"""gridlab check."""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np

from gridlab.cli.arguments import check_options_from, options_from, world_from
from gridlab.cli.progress import progress_bar
from gridlab.coursework.answers import Verdict, check_answer

_MOST_DRAWN = 40


def run(arguments: Namespace) -> int:
    world, answer = world_from(arguments), Path(arguments.answer)
    options = options_from(arguments) | check_options_from(arguments)
    with progress_bar("check") as progress:
        verdict = check_answer(world, answer, arguments.algorithm, progress=progress, **options)
    print(json.dumps(verdict.to_json()) if arguments.json else _as_text(verdict))
    return 0 if verdict.right else 1


def _as_text(verdict: Verdict) -> str:
    opening = "\n".join(filter(None, [verdict.summary, verdict.diagnosis, verdict.measures]))
    if verdict.first is None:
        return opening
    top, left = (
        0 if size <= _MOST_DRAWN else at for at, size in zip(verdict.first, verdict.wrong.shape, strict=True)
    )
    shown = verdict.wrong[top : top + _MOST_DRAWN, left : left + _MOST_DRAWN]
    corner = "" if shown.shape == verdict.wrong.shape else f", from {top, left}"
    grid = "\n".join(" ".join(row) for row in np.where(shown, "×", "·"))
    parts = (opening, f"Wrong cells (×){corner}\n{grid}", verdict.difference, verdict.arithmetic)
    return "\n\n".join(str(part) for part in parts if part)

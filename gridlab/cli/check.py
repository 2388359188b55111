"""gridlab check."""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np

from gridlab.cli.arguments import options_from, world_from
from gridlab.cli.progress import progress_bar
from gridlab.coursework.answers import Verdict, check_answer

_MOST_DRAWN = 40


def run(arguments: Namespace) -> int:
    world, answer = world_from(arguments), Path(arguments.answer)
    with progress_bar("check") as progress:
        verdict = check_answer(
            world, answer, arguments.algorithm, progress=progress, **options_from(arguments)
        )
    print(_as_json(verdict) if arguments.json else _as_text(verdict))
    return 0 if verdict.right else 1


def _as_text(verdict: Verdict) -> str:
    if verdict.first is None:
        return str(verdict)
    top, left = (
        0 if size <= _MOST_DRAWN else at for at, size in zip(verdict.first, verdict.wrong.shape, strict=True)
    )
    shown = verdict.wrong[top : top + _MOST_DRAWN, left : left + _MOST_DRAWN]
    heading = "Wrong cells (×)" + ("" if shown.shape == verdict.wrong.shape else f", from {top, left}")
    grid = "\n".join(" ".join(row) for row in np.where(shown, "×", "·"))
    parts = (
        f"{verdict.summary}\n{verdict.diagnosis}",
        f"{heading}\n{grid}",
        verdict.difference,
        verdict.arithmetic,
    )
    return "\n\n".join(map(str, parts))


def _as_json(verdict: Verdict) -> str:
    return json.dumps(
        {
            "right": verdict.right,
            "kind": verdict.kind,
            "wrong_cells": np.argwhere(verdict.wrong).tolist(),
            "slip": verdict.slip and verdict.slip.name,
            "message": str(verdict),
        }
    )

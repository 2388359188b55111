"""gridlab mark."""

import json
import os
from argparse import Namespace
from glob import glob
from pathlib import Path

from gridlab.cli.given import judging_options_from, rules_from, tiles_from
from gridlab.cli.progress import progress_bar
from gridlab.coursework.marking import mark_answers, mark_programs, save_marks
from gridlab.errors import InputError
from gridlab.formats.loading import load


def _matches(name: str) -> list[str]:
    """The files that a pattern such as lake-*.gridlab stands for, since Windows' shells don't expand it."""
    return (sorted(glob(name)) if "*" in name else []) or [name]  # noqa: PTH207


def run(arguments: Namespace) -> int:
    names = [name for given in arguments.world for name in _matches(given)]
    worlds = {name: load(name, tiles_from(arguments), **rules_from(arguments)) for name in names}
    options = judging_options_from(arguments)
    output = Path(arguments.output)
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError(f"can't write {output}")
    mark = mark_programs if arguments.code else mark_answers
    with progress_bar("mark") as progress:
        marks = mark(worlds, arguments.code or arguments.answers, arguments.algorithm, progress, **options)
    save_marks(marks, output)
    right, undecided = (sum(each.right is answer for each in marks) for answer in (True, None))
    doubt = f", and gridlab can't tell about {undecided:,}" if undecided else ""
    each_world = f", counting each file on {len(worlds)} worlds" if len(worlds) > 1 else ""
    summary = f"{right:,} of {len(marks):,} are right{each_world}{doubt}. The marks are in {output}."
    print(json.dumps({"marks": [each._asdict() for each in marks]}) if arguments.json else summary)
    return 0

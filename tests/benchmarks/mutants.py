"""Mutants of right programs: each that changes a planner's result, or a learner's update, must be caught."""

import numpy as np

import gridlab
from gridlab.coursework.code_answers import check_code
from gridlab.programs.protocol import Tracing
from gridlab.programs.running import record
from tests.benchmarks.harness import Row
from tests.coursework.checking.homework import RIGHT, mutants

LAKE = gridlab.load("frozenlake-4x4", gamma=0.9, step_reward=-0.04, time_limit=12)


def result(program):
    recording = record(LAKE, program, {"timeout": 1}, tracing=Tracing(1000))
    tables = [each for each in recording.tables if each.returned] or recording.tables[:1]
    return None if recording.failure else [recording.numbers(each) for each in tables]


def is_same(mine, theirs):
    pairs = zip(mine or (), theirs, strict=False)
    return mine and all(a.shape == b.shape and np.allclose(a, b, atol=1e-3, equal_nan=True) for a, b in pairs)


def missed(homework):
    """The count of mutants, and the lines of those that pass with another result."""
    learns = ".step(" in homework.source
    updates = [place for place, line in enumerate(homework.source.split("\n"), 1) if "(r + " in line]
    all_of_them, right = list(mutants(homework, updates if learns else None)), result(homework.program())
    passed = [each for each in all_of_them if check_code(LAKE, each[1], homework.algorithm, timeout=1).right]
    return len(all_of_them), [line for line, program in passed if not is_same(result(program), right)]


def measure(sizes):
    for style, homework in RIGHT.items():
        count, lines = missed(homework)
        yield Row(style, len(lines), note=f"of {count} mutants; lines {lines}", unit="missed")

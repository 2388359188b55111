"""Watching a user's program: it is run, judged, and handed over as an algorithm that a Run can step."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from gridlab.algorithms.catalogue import spec_named
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.algorithms.shared_options import POLICY
from gridlab.algorithms.tape import Status, TableHistory, Tape
from gridlab.coursework.assessment import assessment_of, judged
from gridlab.coursework.clearing import without_clearing
from gridlab.coursework.guessing import with_function
from gridlab.coursework.tapes import (
    fixed_history,
    learner_layout,
    number_history,
    planner_layout,
    policy_history,
)
from gridlab.errors import InputError
from gridlab.mdp import Floats, States
from gridlab.numerals import counted
from gridlab.options import defaults, parse_options
from gridlab.programs.options import PROGRAM_OPTIONS
from gridlab.programs.program import Program
from gridlab.programs.protocol import PREVIEW, Tracing
from gridlab.programs.recording import Recording, Table
from gridlab.programs.running import record
from gridlab.runs.first_policy import first_policy
from gridlab.runs.history import Rows
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld

Code = Program | str | PathLike[str] | Callable[..., Any]
"""A program, its name as FILE or FILE:FUNCTION, or a function."""
Progress = Callable[[float], None] | None

_MOST_REFERENCE_BACKUPS = 5_000_000
_TELLING_SWEEPS = 3
_ORDERS = {"in-place": ", in place", "synchronous": ""}


def watched(
    world: BaseWorld,
    code: Code,
    algorithm: str | None = None,
    *,
    function: str | None = None,
    table: str | None = None,
    policy: object = "uniform",
    preview: bool = False,
    progress: Progress = None,
    **given: object,
) -> AlgorithmSpec:
    """Run a program, and return it as an algorithm. `given` are PROGRAM_OPTIONS.

    It is judged as `algorithm`, or else as the one that it seems to be. A `preview` stops a long one early.
    """
    program, options = _program(code, function, algorithm), defaults(PROGRAM_OPTIONS)
    options |= parse_options(PROGRAM_OPTIONS, given, "option for a program")
    handed = first_policy(world, options | {"policy": policy})
    tracing = PREVIEW if preview else Tracing()
    recording = record(world, program, options, policy=handed, tracing=tracing, progress=progress)
    options |= {"policy": policy, "objective": "start-value"}
    if not len(recording.transitions):
        options["episodes"] = None  # a count that a planner never reaches
    is_partial = preview and not (recording.complete or recording.failure)
    tape = tape_of(recording, algorithm, table, options, handed, is_partial, progress)
    learns = tape.moves is not None
    label = f"{program.path.name}: {program.function}" if program.function else program.path.name
    label = label if program.pickled is None else str(program.function)
    own = (POLICY, *PROGRAM_OPTIONS)
    return AlgorithmSpec(program.name, label, "Your own program.", own, "", tape.units, learns, tape=tape)


def _program(code: Code, function: str | None, algorithm: str | None) -> Program:
    if callable(code):
        return Program.of(code)
    if not isinstance(code, Program | str | PathLike):
        raise InputError(f"code must be FILE, FILE:FUNCTION or a function, not {code!r:.60}")
    program = code if isinstance(code, Program) else Program.named(code)
    if function is not None:
        return replace(program, function=function or None)
    return with_function(program, algorithm)


def tape_of(
    recording: Recording,
    algorithm: str | None,
    table_name: str | None,
    options: Mapping[str, Any],
    policy: Floats | None = None,
    is_partial: bool = False,
    progress: Progress = None,
) -> Tape:
    """A recording on a timeline, with its verdict. `policy` is the one that it was meant to evaluate."""
    mdp, moves = recording.world.mdp, recording.transitions if len(recording.transitions) else None
    table, policy_table = _shown_tables(recording, table_name)
    name, verdict = judged(recording, algorithm, table, table_name is not None, progress)
    mistake = verdict.write if verdict else None
    if table and mistake is not None and table_name is None:
        table = _twin_with(recording, table, mistake)
    recording = without_clearing(recording, table)
    if moves is None:
        layout = planner_layout(recording, table, policy_table, mistake, name)
    else:
        layout = learner_layout(recording, table)
    evaluates_only = name in ("policy-evaluation", "td")
    followed: TableHistory | None = None
    if evaluates_only:
        policy = policy if recording.policy is None else recording.policy
        followed = fixed_history(mdp.uniform_policy() if policy is None else policy)
    elif policy_table and moves is None:
        followed = policy_history(recording, policy_table, layout.positions, name == "policy-iteration")
    assessment = assessment_of(recording, name, verdict, layout.positions, len(layout.states), is_partial)
    numbers = number_history(recording, table, layout.positions)
    return Tape(
        tuple(recording.program.source.rstrip("\n").split("\n")),
        recording.printed + (recording.failure.traceback if recording.failure else ""),
        options,
        name,
        tuple(recording.program.functions),
        tuple(each.name for each in recording.tables),
        numbers,
        followed,
        evaluates_only,
        layout.lines,
        layout.states,
        moves,
        _summed_returns(recording, layout.round_ends),
        layout.round_ends,
        *_ending(recording, len(layout.round_ends), is_partial),
        assessment,
        is_partial,
        _reference(
            recording, name, followed if evaluates_only else None, numbers, layout.round_ends, progress
        ),
    )


def _shown_tables(recording: Recording, name: str | None) -> tuple[Table | None, Table | None]:
    """The table of numbers, and that of the policy. The one that is named goes before the likeliest."""
    tables = [each for each in (recording.table(name), *recording.tables) if each]
    numbers = next((each for each in tables if each.kind != "policy"), None)
    return numbers, next((each for each in tables if each.kind == "policy"), None)


def _twin_with(recording: Recording, table: Table, write: int) -> Table:
    """The table that took this write, if it ends with the same numbers, as `new` does after `V = new`."""
    other = next((each for each in recording.tables if each.id == recording.writes[write]["table"]), table)
    is_twin = np.array_equal(recording.numbers(other), recording.numbers(table), equal_nan=True)
    return other if is_twin and other.kind == table.kind else table


def _ending(recording: Recording, rounds: int, is_partial: bool) -> tuple[Status, str]:
    if failure := recording.failure:
        return (
            "failed",
            f"Failed at line {failure.line}. {failure.message}" if failure.line else failure.message,
        )
    if is_partial:
        return "stopped", "Stopped: the rest is not recorded yet."
    done = counted(rounds, "episode" if len(recording.transitions) else "sweep")
    if recording.complete:
        return "finished", f"Finished after {done}."
    return "finished", f"Finished. It is too long to record: after {done}, it jumps to its last numbers."


def _summed_returns(recording: Recording, ends: States) -> Floats:
    rewards = recording.transitions["reward"]
    if not len(rewards):
        return np.zeros(1)
    starts = np.append(0, ends[:-1])
    delays = np.arange(len(rewards)) - np.repeat(starts, ends - starts)
    return np.append(0, np.add.reduceat(rewards * recording.world.mdp.gamma**delays, starts).cumsum())


def _reference(
    recording: Recording,
    name: str | None,
    policy: TableHistory | None,
    numbers: TableHistory,
    sweep_ends: States,
    progress: Progress,
) -> tuple[str, Rows] | None:
    """gridlab's own run of a planner, for as many sweeps, in the order whose first ones are more alike."""
    world, mdp = replace(recording.world, run={}), recording.world.mdp
    world.share_mdp(recording.world)
    if name not in ("policy-evaluation", "value-iteration") or not len(sweep_ends):
        return None
    sweeps = max(1, min(len(sweep_ends), _MOST_REFERENCE_BACKUPS // len(mdp.live)))
    followed: dict[str, Any] = {"policy": policy.first} if policy else {}
    runs = {
        order: Run(world, name, measured=True, progress=progress, order=order, sweeps=sweeps, **followed)
        for order in _ORDERS
    }
    early, table = min(sweeps, _TELLING_SWEEPS), numbers.first.copy()
    numbers.apply(table, 0, sweep_ends[early - 1])

    def distance(order: str) -> float:
        runs[order].step("sweep", early)
        return float(abs(runs[order].algorithm.values - table.max(axis=1))[mdp.live].max())

    order = min(runs, key=distance)
    runs[order].finish()
    return f"{spec_named(name).label.lower()}{_ORDERS[order]}", runs[order].history

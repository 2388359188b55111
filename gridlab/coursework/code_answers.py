"""Check my code: is a program right as one of the book's algorithms, and if not, where does it go wrong?"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from gridlab.algorithms.recorded_arithmetic import AHEAD
from gridlab.coursework.checking.code.learners import LearnerJudge
from gridlab.coursework.checking.code.planners import PlannerJudge
from gridlab.coursework.checking.code.verdict import CodeVerdict, code_verdict
from gridlab.coursework.checking.options import JUDGED, check_options
from gridlab.coursework.guessing import likely_algorithm, with_function
from gridlab.errors import InputError
from gridlab.mdp import Floats
from gridlab.options import parse_options
from gridlab.programs.options import PROGRAM_OPTIONS
from gridlab.programs.program import Program
from gridlab.programs.protocol import Tracing
from gridlab.programs.recording import Recording
from gridlab.programs.running import record
from gridlab.runs.first_policy import first_policy
from gridlab.worlds.base import BaseWorld

__all__ = ["CodeVerdict", "check_code", "judge"]

_OPENING = Tracing(20_000)  # most slips show in the first sweeps, and these lines take under 0.1 s
_DEEP = Tracing(1_000_000)
_LINES_OF_A_STEP = 5000


def check_code(
    world: BaseWorld,
    program: Program,
    algorithm: str | None = None,
    *,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> CodeVerdict:
    """Run a program and judge it. Only its opening is traced, unless a second run must find a wrong line.

    `options` are `table`, `tolerance`, `policy` and PROGRAM_OPTIONS.
    `progress` hears the share done, and may raise.
    """
    table, tolerance, chances, options = check_code_options(world, algorithm, options)
    recorded = partial(
        record, world, with_function(program, algorithm), options, policy=chances, progress=progress
    )
    judged = partial(judge, table=table, tolerance=tolerance, progress=progress)
    recording = recorded(tracing=Tracing(_LINES_OF_A_STEP) if algorithm in AHEAD else _OPENING)
    if chances is not None and recording.policy is None:
        recording = replace(recording, policy=chances)
    algorithm = algorithm or likely_algorithm(recording)
    verdict = judged(recording, algorithm)
    if verdict.right is not False or verdict.line or recording.traced or recording.failure:
        return verdict
    if algorithm in AHEAD:
        if not verdict.step:
            return verdict
        again = recorded(tracing=Tracing(_LINES_OF_A_STEP, verdict.step, then_stop=True))
    else:
        again = recorded(tracing=_DEEP)
    closer = judged(replace(again, policy=recording.policy), algorithm)
    if algorithm not in AHEAD:
        return closer
    return (
        replace(verdict, line=closer.line, difference=closer.difference)
        if closer.step == verdict.step
        else verdict
    )


def check_code_options(
    world: BaseWorld, algorithm: str | None, given: Mapping[str, Any]
) -> tuple[str | None, float | None, Floats | None, dict[str, Any]]:
    """The table, the tolerance, the policy and the program's own options. Raises InputError for a bad one."""
    _refuse_unjudged(algorithm)
    rest = dict(given)
    table, policy = rest.pop("table", None), rest.pop("policy", None)
    tolerance = check_options(world, {"tolerance": rest.pop("tolerance")} if "tolerance" in rest else {})
    options = parse_options(PROGRAM_OPTIONS, rest, "option for a program")
    chances = (
        None if policy is None else first_policy(world, {"policy": policy, "seed": options.get("seed", 0)})
    )
    if policy is not None and chances is None:
        chances = world.mdp.uniform_policy()
    return table, tolerance["tolerance"], chances, options


def judge(
    recording: Recording,
    algorithm: str | None = None,
    *,
    table: str | None = None,
    tolerance: float | None = None,
    progress: Callable[[float], None] | None = None,
) -> CodeVerdict:
    """The verdict on a recording as one of JUDGED, by default the likeliest. Nothing is run."""
    _refuse_unjudged(algorithm)
    algorithm = algorithm or likely_algorithm(recording)
    kind = LearnerJudge if algorithm in AHEAD else PlannerJudge
    chosen = None if table is None else recording.table(table)
    finding = kind(recording, algorithm, tolerance, progress or (lambda _: None)).finding(chosen)
    return code_verdict(recording, finding, JUDGED[algorithm])


def _refuse_unjudged(algorithm: str | None) -> None:
    if algorithm and algorithm not in JUDGED:
        raise InputError(f"a program can be judged as {', '.join(JUDGED)}, but not as {algorithm!r:.60}")

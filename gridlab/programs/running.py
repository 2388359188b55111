"""Running a program on a world, and reading back its recording."""

import json
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gridlab.formats.disk import read_bytes
from gridlab.mdp import ACTING, MDP, Floats
from gridlab.options import defaults, parse_options
from gridlab.programs import protocol
from gridlab.programs.options import PROGRAM_OPTIONS
from gridlab.programs.process import run_child
from gridlab.programs.program import Program
from gridlab.programs.protocol import TRANSITION, WRITE, PolicyForm, ProgramJob, Tracing
from gridlab.programs.ranking import ranked_tables
from gridlab.programs.recording import Failure, Recording, Records
from gridlab.worlds.base import BaseWorld

_GRACE = 10  # seconds, to start and to report
_MOST_PRINTED = 200_000  # bytes that are kept from each end
_OTHER_FORMS: tuple[PolicyForm, ...] = ("actions", "function")
_IN_FULL = Tracing()


def record(
    world: BaseWorld,
    program: Program,
    options: Mapping[str, object] | None = None,
    *,
    policy: Floats | None = None,
    tracing: Tracing = _IN_FULL,
    progress: Callable[[float], None] | None = None,
) -> Recording:
    """Run a program in a child process. A crash or a limit is the recording's `failure`, and never raises.

    `options` are PROGRAM_OPTIONS. `policy` is for a function that takes one, and is uniform unless given.
    `progress` hears a share that nears 1, and may raise to stop the program.
    """
    mdp = world.mdp
    job = ProgramJob(
        world,
        str(program.path),
        program.source,
        "\n".join([program.source, *program.helpers().values()]),
        program.function,
        program.pickled,
        [str(Path(each).absolute()) for each in sys.path] if program.pickled else [str(program.path.parent)],
        defaults(PROGRAM_OPTIONS) | parse_options(PROGRAM_OPTIONS, options or {}, "option"),
        mdp.uniform_policy() if policy is None else policy,
        "chances",
        tracing,
    )
    attempts = [_run(job, program, progress)]
    # Courses write a policy in several forms, and only a failure shows that a function wants another.
    for form in _OTHER_FORMS:
        last = attempts[-1]
        if last.policy is None or not last.failure or not last.failure.traceback:
            break
        given = _deterministic(job.policy, mdp) if form == "actions" else job.policy
        attempts.append(_run(replace(job, policy=given, policy_form=form), program, progress))
    return max(attempts, key=lambda each: (not each.failure, len(np.unique(each.writes["line"]))))


def _deterministic(policy: Floats, mdp: MDP) -> Floats:
    """The policy if it has one action for each state, and otherwise a best one that has."""
    if not (policy.max(axis=1) == 1)[mdp.model.role == ACTING].all():
        from gridlab.exact.solver import ExactSolver

        policy = ExactSolver(mdp).optimum.policy(np.arange(mdp.states))
    return np.asarray(np.eye(len(mdp.actions))[policy.argmax(axis=1)])


def _run(job: ProgramJob, program: Program, progress: Callable[[float], None] | None) -> Recording:
    with TemporaryDirectory(prefix="gridlab-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / protocol.JOB).write_bytes(pickle.dumps(job))
        # Tracing is slow, so it has an allowance of its own.
        stopped = run_child(folder, 1.5 * job.options["timeout"] + _GRACE, progress or (lambda _: None))
        empty = Recording(job.world, program, printed=_printed(folder / protocol.OUTPUT))
        if stopped:
            return replace(empty, failure=Failure(stopped))
        try:
            return _filled(empty, job, folder)
        except (OSError, ValueError, LookupError, TypeError, RecursionError, OverflowError):
            return replace(empty, failure=Failure("It damaged gridlab's record of it."))


def _printed(path: Path) -> str:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            text = file.read(_MOST_PRINTED)
            if (left_out := size - 2 * _MOST_PRINTED) > 0:
                file.seek(left_out, 1)
                text += f"\n… {left_out:,} bytes are left out …\n".encode()
            return (text + file.read(_MOST_PRINTED)).decode("utf-8", "replace").replace("\r\n", "\n")
    except OSError:
        return ""


def _filled(empty: Recording, job: ProgramJob, folder: Path) -> Recording:
    """The recording from the child's files, which are checked, since the program could have changed them."""
    report, mdp = json.loads(read_bytes(folder / protocol.REPORT)), job.world.mdp
    states, actions = mdp.states, len(mdp.actions)
    found = [(str(name), actions if wide else 1, bool(given)) for name, wide, given in report["tables"]]
    writes = _records(folder / protocol.WRITES, WRITE, table=len(found), state=states, action=actions)
    if (writes["action"] >= np.array([width for _, width, _ in found])[writes["table"]]).any():
        raise ValueError("a write is outside its table")
    transitions = _records(
        folder / protocol.TRANSITIONS, TRANSITION, state=states, successor=states, action=actions
    )
    failure = report["failure"]
    return replace(
        empty,
        tables=ranked_tables(found, writes, mdp),
        writes=writes,
        transitions=transitions,
        failure=Failure(str(failure[0]), int(failure[1]) or None, str(failure[2])) if failure else None,
        complete=bool(report["complete"]),
        traced=bool(report["traced"]),
        policy=job.policy if report["took_policy"] else None,
        settings={str(name): float(value) for name, value in dict(report["settings"]).items()},
        obstacle=str(report["obstacle"]),
        old_gym=bool(report["old_gym"]),
    )


def _records(path: Path, dtype: np.dtype[Any], **bounds: int) -> Records:
    records = np.frombuffer(read_bytes(path, 200_000_000), dtype)
    if any(((records[name] < 0) | (records[name] >= bound)).any() for name, bound in bounds.items()):
        raise ValueError("a record is out of range")
    return records

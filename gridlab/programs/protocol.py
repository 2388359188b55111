"""What passes between gridlab and the child process, as files in a scratch folder.

The job goes in as a pickle. Only JSON and bare numbers come back, so reading them can't run code.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from gridlab.mdp import Floats
from gridlab.worlds.base import BaseWorld

JOB, REPORT, OUTPUT = "job.pickle", "report.json", "output.txt"
WRITES, TRANSITIONS = "writes.bin", "transitions.bin"

MOST_WRITES = MOST_TRANSITIONS = 2_000_000
MOST_TABLES = 64

WRITE = np.dtype(
    [
        ("update", "<i4"),
        ("table", "<i4"),
        ("state", "<i4"),
        ("action", "<i4"),
        ("value", "<f8"),
        ("line", "<i4"),
        ("step", "<i4"),
    ]
)
TRANSITION = np.dtype(
    [
        ("state", "<i4"),
        ("action", "<i4"),
        ("reward", "<f8"),
        ("successor", "<i4"),
        ("terminated", "?"),
        ("truncated", "?"),
        ("episode", "<i4"),
        ("alpha", "<f8"),
        ("epsilon", "<f8"),
    ]
)

PolicyForm = Literal["chances", "actions", "function"]


class Tracing(NamedTuple):
    """How much of a run is followed line by line. Tables are also read at each step of the environment."""

    lines: int = 5_000_000
    from_step: int = 0
    then_stop: bool = False
    """Whether to end the program after those lines."""


PREVIEW = Tracing(30_000, then_stop=True)


@dataclass(frozen=True)
class ProgramJob:
    world: BaseWorld
    file: str
    source: str
    all_source: str
    """With that of the files beside it that it imports."""
    function: str | None
    pickled: bytes | None
    import_path: list[str]
    options: Mapping[str, Any]
    policy: Floats
    """[state, action]"""
    policy_form: PolicyForm
    tracing: Tracing

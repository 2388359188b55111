"""What a Run and the views need from any algorithm. Importing this loads no numba."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.tape import Tape
from gridlab.mdp import EXIT, MDP, Bools, Floats, States
from gridlab.options import Option

EVALUATION, IMPROVEMENT, BOTH = 0, 1, 2
"""The kinds of phase in generalized policy iteration."""

Record = Any
"""One element of a structured array, which is how a kernel keeps numbers between calls."""
Home = str | Callable[[Mapping[str, Any]], str]
"""An algorithm's 'module:Class' below gridlab.algorithms, or a function that picks one by the options."""


class Pseudocode(NamedTuple):
    lines: tuple[str, ...]
    current: int
    """The index of the line that just acted."""
    remarks: tuple[str, ...] = ()
    """What is really done beyond the book's lines, such as an automatic step size."""


class LatestUpdates(NamedTuple):
    """The states that the latest step updated, where those are not simply the one that the agent left."""

    label: str
    updated: list[int]
    """Oldest first."""
    read: list[int]
    """The states whose rewards or values went into the last of those updates."""


class HandStep(NamedTuple):
    """An evaluation or improvement that the user asked for, of one state or of all."""

    kind: int
    state: int | None = None


@dataclass
class Script:
    """What the user did during a run. A replay reads it again, and so comes out the same."""

    hand_steps: dict[int, HandStep] = field(default_factory=dict)
    """By the number of sweeps, improvements included, that came before."""
    patience: float = np.inf
    """After this many sweeps, the referee may call values that are running away infinite."""


@dataclass(frozen=True, eq=False)
class RunConfig:
    """All that decides how a run goes."""

    mdp: MDP
    options: Mapping[str, Any]
    """Every declared option, checked."""
    first_policy: Floats | None = None
    """[state, action], from the `policy` option; None for uniform."""
    first_values: Floats | None = None
    """[state], when continuing from another run; None for the initial value."""
    script: Script = field(default_factory=Script)
    progress: Callable[[float], None] | None = None
    """Hears how far one long step has come, such as a linear solve, and may raise to cancel it."""
    earlier: "Algorithm | None" = None
    """When continuing from a run with a Q of its own for the same actions: that run's algorithm."""

    def opening_values(self) -> Floats:
        """[state]: the values to begin with."""
        if self.first_values is not None:
            return self.first_values.copy()
        return np.where(self.mdp.model.role <= EXIT, float(self.options["initial_value"]), 0.0)


class Algorithm(ABC):
    """An algorithm at one moment of a run. A copy serves as a checkpoint, and as a frame for the views.

    It knows its model or its experience, and never the truth. What is read for a few `states` costs no more
    than those states, and reading changes nothing.
    """

    def __init__(self, config: RunConfig) -> None:
        self.config, self.mdp, self.options = config, config.mdp, config.options

    @property
    @abstractmethod
    def clock(self) -> dict[str, float]:
        """How many of each unit are complete, plus a half if the next is under way."""

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]: ...

    @property
    @abstractmethod
    def values(self) -> Floats | None:
        """[state]: its estimates, with 0 where the state is not live. None if it keeps none."""

    @abstractmethod
    def policy(self, states: States) -> Floats:
        """[state, action]: the chances that the agent follows."""

    @abstractmethod
    def describe(self) -> str:
        """Where the run is, in a few words."""

    @abstractmethod
    def explain(self, state: int) -> Explanation:
        """The latest update of a state."""

    @property
    @abstractmethod
    def pseudocode(self) -> Pseudocode: ...

    # What follows is optional: a view draws what it finds.

    def q(self, states: States) -> Floats | None:
        """[state, action]: its own action values, with -inf where the action is barred."""
        return None

    @property
    def evaluates_only(self) -> bool:
        """Whether the policy is fixed, so that the greedy arrows are the ones to show first."""
        return False

    @property
    def tolerance(self) -> float:
        """The θ that scales the GPI trace."""
        return 1e-7 * self.mdp.reward_scale

    @property
    def focus(self) -> int | None:
        """The state that was just updated, or where the agent stands."""
        return None

    @property
    def updated(self) -> int | None:
        """The state of the latest update, also when a sweep or an episode has ended with it."""
        return None

    @property
    def correction(self) -> tuple[int, str] | None:
        """If the latest update is known to be wrong: its state, and words such as 'not 0.333'."""
        return None

    def after_next_update(self) -> Self:
        """A copy that has gone on to its next update of a state, if there is one."""
        return self

    def earlier_values(self, states: States, finished: bool = False) -> Floats | None:
        """[state]: what a synchronous sweep that is under way reads where it has written; nan elsewhere.

        With `finished`, a sweep that has just ended counts too.
        """
        return None

    @property
    def trail(self) -> States:
        """The agent's latest states in this episode, oldest first."""
        return np.empty(0, np.int64)

    @property
    def last_action(self) -> int | None:
        """The action that led to the trail's last state."""
        return None

    @property
    def visits(self) -> NDArray[Any] | None:
        """[state]: how often each was updated."""
        return None

    def changed(self, states: States) -> Bools:
        """[state]: whether the last improvement changed its policy."""
        return np.zeros(len(states), np.bool_)

    def eligibility(self, states: States) -> Floats | None:
        """[state]: the strength of its eligibility trace, from 0 to 1."""
        return None

    @property
    def latest_updates(self) -> LatestUpdates | None:
        return None

    def sharing(self, state: int, states: States) -> Floats | None:
        """[state]: how far each moves when `state` is updated, from 0 to 1, since they share weights."""
        return None

    @property
    def epsilon(self) -> float:
        """The chance that it now explores by a random action."""
        return 0.0

    def headings(self, states: States) -> Floats | None:
        """[state, (mean, spread)] of a Gaussian policy, in radians anticlockwise from right."""
        return None

    def whole_policy(self) -> Floats:
        """`policy` of every state."""
        return self.policy(np.arange(self.mdp.states))

    # Copying

    def copy(self) -> Self:
        """Writable arrays are copied, inside named tuples too. Anything else is shared, so never alter it."""
        twin = copy.copy(self)
        vars(twin).update({name: _copied(value) for name, value in vars(self).items()})
        return twin

    def arrays(self) -> Iterator[NDArray[Any]]:
        """The arrays that it changes in place."""
        return _writable(tuple(vars(self).values()))

    @property
    def nbytes(self) -> int:
        """What a copy costs to keep."""
        return sum(array.nbytes for array in self.arrays())


def _copied(value: Any) -> Any:
    if hasattr(value, "_make"):
        return value._make(map(_copied, value))
    return value.copy() if isinstance(value, np.ndarray) and value.flags.writeable else value


def _writable(value: Any) -> Iterator[NDArray[Any]]:
    if isinstance(value, tuple):
        for part in value:
            yield from _writable(part)
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        yield value


def record(integers: str, floats: str = "") -> np.dtype[np.void]:
    """The type of a Record with these fields."""
    return np.dtype([(name, "i8") for name in integers.split()] + [(name, "f8") for name in floats.split()])


@dataclass(frozen=True)
class AlgorithmSpec:
    """An algorithm as the catalogue lists it, and what it can do."""

    name: str
    label: str
    summary: str
    options: tuple[Option, ...]
    home: Home
    units: tuple[str, ...]
    """What it steps by, finest first. The second is the usual one."""
    learns: bool = False
    """Whether it learns from experience. Otherwise it plans with the model."""
    takes_steps: bool = True
    takes_hand_steps: bool = False
    epsilon_greedy: bool = False
    """Whether it explores by random actions, so that what it has learned is its greedy policy."""
    on_policy: bool = False
    """Whether it learns the values of the ε-greedy policy that it follows, as SARSA does."""
    has_gradient: bool = False
    """Whether it adjusts a policy's parameters."""
    tape: Tape | None = None
    """For a user's program, which no catalogue lists: all that it did on one world."""

    @property
    def units_in_order(self) -> tuple[str, ...]:
        """Its units from the finest to the coarsest."""
        return tuple(sorted(self.units, key=("backup", "update", "step", "sweep", "phase", "episode").index))

    def start(self, config: RunConfig) -> Algorithm:
        """The algorithm's module is imported only now, since that loads numba."""
        module, name = (self.home if isinstance(self.home, str) else self.home(config.options)).split(":")
        algorithm: Algorithm = getattr(import_module(f"gridlab.algorithms.{module}"), name)(config)
        return algorithm

"""What all worlds share, painted or not."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from gridlab.drawable import Drawable
from gridlab.mdp import MDP, Cell, on_grid
from gridlab.options import Option, parse_options
from gridlab.printing import printable
from gridlab.worlds.rules import GAMMA, TIME_LIMIT, Rules

if TYPE_CHECKING:
    from gridlab.worlds.environment import WorldEnv

ANNOTATIONS = "title", "notes", "run", "check_options", "experiment", "steps", "source"
"""The fields of every world that are not part of its MDP."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseWorld(Drawable, ABC):
    """A world of any kind. It is immutable: an edit makes a new one, so threads and undo steps share it."""

    drawn_by = "gridlab.render.notebook:draw_world"
    rule_options: ClassVar[tuple[Option, ...]] = (GAMMA, TIME_LIMIT)
    parameter_options: ClassVar[tuple[Option, ...]] = ()
    """The numbers of a world that is not painted. Each is also an attribute."""
    axis_labels: ClassVar[tuple[str, str]] = ("row", "column")
    rows_rise: ClassVar[bool] = False
    """Whether pictures put row 0 at the bottom, as a graph does."""
    state_noun: ClassVar[str] = "cell"
    action_noun: ClassVar[str] = "action"
    """What stands before an action whose name is a number."""

    title: str = ""
    notes: str = ""
    rules: Rules = field(default_factory=Rules)
    run: Mapping[str, Any] = field(default_factory=dict)
    """The algorithm and options to open on."""
    check_options: Mapping[str, Any] = field(default_factory=dict)
    """How answers are judged, unless the user says otherwise."""
    experiment: Mapping[str, Any] = field(default_factory=dict)
    """The experiment that is saved with it, as the file's table."""
    steps: tuple[Mapping[str, Any], ...] = ()
    """A lesson's steps, as the file's tables."""
    source: str = ""
    """The text that it was read from, so that saving keeps the comments."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _build_mdp(self) -> MDP: ...

    def holds(self, cell: Cell) -> bool:
        return on_grid(cell, self.shape)

    def check(self) -> None:
        """Raise InputError unless the world can be run. In the middle of painting, it may not be."""

    @cached_property
    def mdp(self) -> MDP:
        """The world as an MDP. Raises InputError if it can't be run yet, as when it has nowhere to start."""
        return self._build_mdp()

    def behaves_like(self, other: "BaseWorld") -> bool:
        """Whether the two make the same MDP, whatever their titles, painted policies and settings."""
        return self._agrees_with(other, "arrows")

    def runs_like(self, other: "BaseWorld") -> bool:
        """Whether the two also have one painted policy, so that the same options give the same run."""
        return self._agrees_with(other)

    def _agrees_with(self, other: "BaseWorld", *ignored: str) -> bool:
        names = {each.name for each in fields(self)} - {*ANNOTATIONS, "places", "lines", *ignored}
        pairs = ((getattr(self, name), getattr(other, name)) for name in names)
        return type(self) is type(other) and all(
            mine is theirs
            or (np.array_equal(mine, theirs) if isinstance(mine, np.ndarray) else mine == theirs)
            for mine, theirs in pairs
        )

    def share_mdp(self, other: "BaseWorld") -> bool:
        """Take the other's MDP as its own, if that is built already and would be the same."""
        if shared := "mdp" in vars(other) and self.behaves_like(other):
            vars(self)["mdp"] = other.mdp
        return shared

    def with_rules(self, /, **rules: object) -> Self:
        """The world with these rules, or with these of its parameters."""
        given = parse_options((*self.rule_options, *self.parameter_options), rules, "rule")
        parameters = {name: given.pop(name) for name in self.parameters if name in given}
        return replace(self, rules=replace(self.rules, **given), **parameters) if rules else self

    @property
    def parameters(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in self.parameter_options}

    def with_parameters(self, /, **parameters: object) -> Self:
        return replace(self, **parse_options(self.parameter_options, parameters, "parameter"))

    def save(self, path: str | PathLike[str]) -> None:
        from gridlab.formats.world_file import save_world

        save_world(self, path)

    def to_gymnasium(
        self, render_mode: str | None = None, max_episode_steps: int | None = None
    ) -> "WorldEnv":
        """An environment with `.P`, like FrozenLake's. `max_episode_steps` replaces the time limit."""
        from gridlab.worlds.environment import WorldEnv

        return WorldEnv(self, render_mode, max_episode_steps)

    @property
    def _size(self) -> str:
        return f"{self.shape[0]}×{self.shape[1]}"

    def _picture(self) -> str:
        """What a printed world shows below its heading."""
        return "\n".join(f"{name} = {value:g}" for name, value in self.parameters.items())

    @printable
    def __repr__(self) -> str:
        rules = {option.name: getattr(self.rules, option.name) for option in self.rule_options}
        shown = [
            f"{name} = {format(value, 'g' if isinstance(value, float) else '')}"
            for name, value in rules.items()
            if name == "gamma" or value != getattr(Rules, name)
        ]
        heading = f"{self.title or type(self).__name__}: {self._size}, {', '.join(shown)}"
        return f"{heading}\n{self._picture()}".rstrip()

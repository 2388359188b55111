"""What all worlds share, painted or not."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, Self

from gridlab.mdp import MDP
from gridlab.options import Option, parse_options
from gridlab.worlds.rules import GAMMA, TIME_LIMIT, Rules


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseWorld(ABC):
    """Immutable: an edit makes a new world, so threads and undo steps can share one."""

    rule_options: ClassVar[tuple[Option, ...]] = (GAMMA, TIME_LIMIT)
    parameter_options: ClassVar[tuple[Option, ...]] = ()
    """The numbers of a world that is not painted. Each is also an attribute."""
    axis_labels: ClassVar[tuple[str, str]] = ("row", "column")

    title: str = ""
    notes: str = ""
    rules: Rules = field(default_factory=Rules)
    run: Mapping[str, Any] = field(default_factory=dict)
    """The algorithm and options to open on."""
    steps: tuple[Mapping[str, Any], ...] = ()
    """A lesson's steps, as the file's tables."""
    source: str = field(default="", repr=False)
    """The text that it was read from, so that saving keeps the comments."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]: ...

    @abstractmethod
    def _build_mdp(self) -> MDP: ...

    @cached_property
    def mdp(self) -> MDP:
        """Raises InputError for a world that can't be run yet, such as one with nowhere to start."""
        return self._build_mdp()

    def with_rules(self, **rules: object) -> Self:
        return replace(self, rules=replace(self.rules, **parse_options(self.rule_options, rules, "rule")))

    @property
    def parameters(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in self.parameter_options}

    def with_parameters(self, **parameters: object) -> Self:
        return replace(self, **parse_options(self.parameter_options, parameters, "parameter"))

    def save(self, path: str | PathLike[str]) -> None:
        from gridlab.worlds.file import save_world

        save_world(self, path)

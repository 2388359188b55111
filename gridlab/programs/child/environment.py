"""The world as a program meets it, through Gymnasium or the older `gym`."""

import re
import sys
from pathlib import Path
from typing import Any, Protocol

import gymnasium

from gridlab.worlds.base import BaseWorld
from gridlab.worlds.environment import WorldEnv

_UNPACKED_STEP = re.compile(
    r"^[ \t(]*((?:[\w.]+ *, *)+[\w.]+)[ )]*= *[\w.]+\.step\(.*\) *(?:#.*)?$", re.MULTILINE
)
_IMPORT = re.compile(r"^\s*(?:from|import) +(\w+)", re.MULTILINE)


class Listener(Protocol):
    def before_move(self) -> None: ...

    def after_reset(self) -> None: ...

    def after_step(
        self, state: int, action: int, reward: float, successor: int, ended: bool, cut: bool
    ) -> None: ...


def uses_old_gym(source: str, folder: Path) -> bool:
    """Whether the program, or a file that it imports, takes four results from `step`, and never five."""
    siblings = [folder / f"{name}.py" for name in _IMPORT.findall(source)]
    sources = [source, *(path.read_text("utf-8", "replace") for path in siblings if path.is_file())]
    counts = {names.count(",") + 1 for text in sources for names in _UNPACKED_STEP.findall(text)}
    return 4 in counts and 5 not in counts


class Environments:
    """Makes each environment that a program asks for."""

    def __init__(self, world: BaseWorld, seed: int, old_gym: bool) -> None:
        self.world, self.seed, self.old_gym = world, seed, old_gym
        self.listener: Listener | None = None

    def make(self, *names: object, max_episode_steps: int | None = None, **ignored: object) -> "ProgramEnv":
        """The world, whatever is asked for."""
        env = ProgramEnv(self, max_episode_steps)
        env.seed(self.seed)
        self.seed += 1
        return env

    def replace_make(self) -> None:
        for module in (gymnasium, gymnasium.envs, gymnasium.envs.registration):
            vars(module)["make"] = self.make
        loaded = [name for name in sys.modules if name.partition(".")[0] == "gymnasium"]
        sys.modules.update({name.replace("gymnasium", "gym", 1): sys.modules[name] for name in loaded})


class ProgramEnv(WorldEnv):
    """An environment that tells the listener of each move, and has the old `gym`'s names too."""

    def __init__(self, maker: Environments, max_episode_steps: int | None) -> None:
        super().__init__(maker.world, "ansi", max_episode_steps)
        self._maker = maker
        vars(self)["P"] = dict(self.P)

    @property
    def env(self) -> "ProgramEnv":
        """Programs reach through a wrapper with `env.env`."""
        return self

    def seed(self, seed: int | None = None) -> None:
        if seed is not None:
            gymnasium.Env.reset(self, seed=int(seed))
            self.action_space.seed(int(seed) + 1)
            self.observation_space.seed(int(seed) + 2)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if listener := self._maker.listener:
            listener.before_move()
            listener.after_reset()
        state, info = super().reset(seed=seed, options=options)
        return state if self._maker.old_gym else (state, info)

    def step(self, action: int) -> Any:
        listener, state = self._maker.listener, self.s
        successor, reward, ended, cut, info = super().step(action)
        if listener and state is not None:
            listener.before_move()
            listener.after_step(state, int(action), reward, successor, ended, cut)
        if not self._maker.old_gym:
            return successor, reward, ended, cut, info
        return successor, reward, ended or cut, info | {"TimeLimit.truncated": cut and not ended}

    def render(self, *modes: object, **ignored: object) -> Any:
        return super().render()

"""The world as a program meets it, through Gymnasium or the older `gym`."""

import re
import sys
from collections.abc import Callable
from itertools import count
from typing import Any, Protocol

import gymnasium

from gridlab.worlds.base import BaseWorld
from gridlab.worlds.environment import WorldEnv

_UNPACKED_STEP = re.compile(
    r"^[ \t(]*((?:[\w.]+ *, *)+[\w.]+)[ )]*= *[\w.]+\.step\(.*\) *(?:#.*)?$", re.MULTILINE
)
_ENDLESS_LIMIT = 100
"""The time limit of a world that has none, and in which nothing ends an episode."""
_LONGEST_EPISODE = 50_000
"""The steps after which a program that ignores that limit is taken to be done."""


class Listener(Protocol):
    def before_move(self, is_reset: bool) -> None: ...

    def after_step(self, *transition: float) -> None:
        """`transition` is a TRANSITION's fields up to its episode."""


def uses_old_gym(source: str) -> bool:
    """Whether a program takes four results from `step`, and never five."""
    counts = {names.count(",") + 1 for names in _UNPACKED_STEP.findall(source)}
    return 4 in counts and 5 not in counts


class Environments:
    """Makes each environment that a program asks for."""

    def __init__(self, world: BaseWorld, seed: int, old_gym: bool, end: Callable[[], object]) -> None:
        """`end` ends a program that waits for an end that the world doesn't have."""
        self.world, self.seed, self.old_gym, self.end = world, seed, old_gym, end
        self.listener: Listener | None = None
        self.episodes = count()
        """Numbers for episodes, which may overlap if a second environment tries the policy out."""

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
        self._is_endless = not (maker.world.mdp.has_end or maker.world.mdp.time_limit)
        limit = max_episode_steps or (_ENDLESS_LIMIT if self._is_endless else None)
        super().__init__(maker.world, "ansi", limit)
        self._maker, self._episode = maker, 0
        vars(self).update(P=dict(self.P), shape=maker.world.shape, _max_episode_steps=self._limit or None)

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
            listener.before_move(is_reset=True)
            self._episode = next(self._maker.episodes)
        state, info = super().reset(seed=seed, options=options)
        return state if self._maker.old_gym else (state, info)

    def step(self, action: int) -> Any:
        listener, state = self._maker.listener, self.s
        successor, reward, ended, cut, info = super().step(action)
        if listener and state is not None:
            listener.before_move(is_reset=False)
            listener.after_step(state, int(action), reward, successor, ended, cut, self._episode)
        if self._is_endless and self._steps > _LONGEST_EPISODE:
            self._maker.end()
        if not self._maker.old_gym:
            return successor, reward, ended, cut, info
        return successor, reward, ended or cut, info | {"TimeLimit.truncated": cut and not ended}

    def render(self, *modes: object, **ignored: object) -> Any:
        return super().render()

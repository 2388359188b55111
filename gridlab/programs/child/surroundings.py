"""Making a program repeatable, and able to run with nobody at the keyboard."""

import builtins
import random
import sys
import time
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

_DISPLAY_PACKAGES = ("matplotlib", "mpl_toolkits", "pylab", "seaborn", "IPython")


def seed_generators(seed: int) -> None:
    """Seed Python's and numpy's generators, and those that the program makes with no seed."""
    random.seed(seed)
    np.random.seed(seed)
    seeds, default_rng = np.random.SeedSequence([seed, 1]), np.random.default_rng

    def seeded_rng(seed: Any = None) -> np.random.Generator:
        return default_rng(seeds.spawn(1)[0] if seed is None else seed)

    vars(np.random)["default_rng"] = seeded_rng


def make_unattended() -> None:
    """Prompts and pauses return at once, and a package for plots that isn't installed draws nothing."""
    vars(builtins).update(
        input=lambda prompt="": print(prompt) or "", display=print, exit=sys.exit, quit=sys.exit
    )
    vars(time)["sleep"] = lambda seconds: None
    sys.meta_path.append(_MissingDisplays())


class _Inert(ModuleType):
    """A module, or anything in one, that accepts every use and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Inert(name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self

    def __getitem__(self, key: object) -> Any:
        return self

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def __iter__(self) -> Any:
        return iter([self])

    def subplots(self, nrows: int = 1, ncols: int = 1, **keywords: Any) -> Any:
        axes = np.empty((nrows, ncols), object)
        axes.fill(self)
        return self, self if axes.size == 1 else axes.squeeze()


class _MissingDisplays(MetaPathFinder, Loader):
    """The last resort for importing _DISPLAY_PACKAGES."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        is_missing = name == package or isinstance(sys.modules.get(package), _Inert)
        return (
            ModuleSpec(name, self, is_package=True) if package in _DISPLAY_PACKAGES and is_missing else None
        )

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Inert(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass

"""Making a program repeatable, and able to run with nobody at the keyboard."""

import builtins
import random
import re
import sys
import time
from collections.abc import Iterable
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

import numpy as np

_DISPLAY_PACKAGES = ("matplotlib", "mpl_toolkits", "pylab", "seaborn", "IPython", "tqdm")
_IMPORT = re.compile(r"^(?:from|import) +(.*)", re.MULTILINE)  # an indented one may be in a `try`


def seed_generators(seed: int) -> None:
    """Seed Python's and numpy's generators, and those that the program makes with no seed."""
    random.seed(seed)
    np.random.seed(seed)
    seeds, default_rng = np.random.SeedSequence([seed, 1]), np.random.default_rng

    def seeded_rng(seed: Any = None) -> np.random.Generator:
        return default_rng(seeds.spawn(1)[0] if seed is None else seed)

    vars(np.random)["default_rng"] = seeded_rng


def make_unattended(source: str) -> set[str]:
    """Prompts and pauses return at once, progress bars are silent, and a missing package does nothing.

    The set that is returned gains each missing package that the program uses, but for those that only draw.
    """
    used: set[str] = set()
    vars(builtins).update(
        input=lambda prompt="": print(prompt) or "",
        display=print,
        get_ipython=_Inert("IPython", used),
        exit=sys.exit,
        quit=sys.exit,
    )
    vars(time)["sleep"] = lambda seconds: None
    imported = re.findall(r"\w+", " ".join(_IMPORT.findall(source)))
    sys.meta_path.append(finder := _MissingPackages({*_DISPLAY_PACKAGES, *imported}, used))
    sys.modules["tqdm"] = module_from_spec(ModuleSpec("tqdm", finder, is_package=True))
    return used


class _Inert(ModuleType):
    """A module, or anything in one, that accepts every use and does nothing."""

    def __init__(self, name: str, used: set[str], items: Iterable[object] | None = None) -> None:
        """`items` are what it yields, if it is a progress bar."""
        super().__init__(name)
        self._used, self._items = used, items

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":  # an import of *, whose names will be missed
            self()
        if name.startswith("__"):
            raise AttributeError(name)
        return _Inert(f"{self.__name__}.{name}", self._used)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        package = self.__name__.partition(".")[0]
        if package not in _DISPLAY_PACKAGES:
            self._used.add(package)
        if package == "tqdm":
            items = range(*args) if self.__name__.endswith("trange") else next(iter(args), None)
            return _Inert(package, self._used, keywords.get("iterable", items))
        return self

    __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *error: object) -> None:
        pass

    def __iter__(self) -> Any:
        return iter([self] if self._items is None else self._items)

    def subplots(self, nrows: int = 1, ncols: int = 1, **keywords: Any) -> Any:
        axes = np.empty((nrows, ncols), object)
        axes.fill(self)
        return self, self if axes.size == 1 else axes.squeeze()


class _MissingPackages(MetaPathFinder, Loader):
    """The last resort for importing some packages."""

    def __init__(self, packages: set[str], used: set[str]) -> None:
        self._packages, self._used = packages, used

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        is_missing = name == package or isinstance(sys.modules.get(package), _Inert)
        return ModuleSpec(name, self, is_package=True) if package in self._packages and is_missing else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Inert(spec.name, self._used)

    def exec_module(self, module: ModuleType) -> None:
        pass

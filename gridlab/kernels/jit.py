"""The decorators that compile a function with numba. Under NUMBA_DISABLE_JIT=1 it stays plain Python."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, overload_method

from gridlab.collector import uncollected
from gridlab.kernels.allowance import affords
from gridlab.kernels.cache import keep_on_disk
from gridlab.kernels.compiler import KernelCompiler, PartCompiler, typing_once

Function = TypeVar("Function", bound=Callable[..., Any])

unsigned = cast(Callable[[int], int], np.uint64)
"""An index that a kernel need not check for a minus sign."""

# `_nrt` is private to numba. With no reference counts on arrays, a learner's step is 8 to 20 times as fast.
_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}
_PART_OPTIONS = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": PartCompiler}
_methods: set[str] = set()


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk. A kernel frees the GIL, and allocates nothing."""
    if numba.config.DISABLE_JIT:
        return _interpreted(function)
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    # The paused collector saves a tenth of the time, and typing once a fifth.
    compiled.compile = uncollected()(typing_once()(compiled.compile))
    keep_on_disk(compiled)
    return cast(Function, compiled)


def lazy_kernel(function: Function) -> Function:
    """A kernel that makes one pass over its arrays, which for a small world a command does in Python."""
    interpreted, compiled = _interpreted(function), kernel(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return (interpreted if affords(function, arguments) else compiled)(*arguments)

    return cast(Function, call)


def _interpreted(function: Function) -> Function:
    return np.errstate(all="ignore")(function)  # compiled code overflows in silence too


def inline(function: Function) -> Function:
    """A part of a kernel. To Python it stays as it is."""
    return _part(function, _PART_OPTIONS)


def subroutine(function: Function) -> Function:
    """A large part, which a kernel holds once however many places call it."""
    return _part(function, _PART_OPTIONS | {"forceinline": False})


def _part(function: Function, options: dict[str, object]) -> Function:
    if not numba.config.DISABLE_JIT:
        part = numba.njit(**options)(function)
        vars(function).update(_numba_type_=numba.typeof(part), _part=part)  # the type holds it only weakly
    return function


def compiled_as(choose: Callable[..., Any]) -> Callable[[Function], Function]:
    """A part of a kernel with a faster form, which `choose` returns when given the arguments' types."""

    def register(function: Function) -> Function:
        overload(function, jit_options=_PART_OPTIONS, strict=False)(choose)
        return function

    return register


def method(function: Function) -> Function:
    """A part of a kernel that is a NamedTuple's method. The tuple's class decides which is compiled.

    numba takes its name for a method of every NamedTuple, so it must not be a likely field of a user's own.
    """
    name = function.__name__
    if name not in _methods:
        _methods.add(name)
        register = overload_method(numba.types.BaseNamedTuple, name, jit_options=_PART_OPTIONS, strict=False)
        register(wraps(function)(lambda self, *_: getattr(self.instance_class, name, None)))
    return function


@inline
def copy_into(target: Any, source: Any) -> None:
    """`target[:] = source`, for which numba would allocate."""
    for index in range(len(source)):
        target[index] = source[index]

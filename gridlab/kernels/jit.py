"""The decorators that compile a function with numba. Under NUMBA_DISABLE_JIT=1 it stays plain Python."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload

from gridlab.collector import uncollected
from gridlab.kernels.allowance import affords
from gridlab.kernels.cache import keep_on_disk
from gridlab.kernels.parts import PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

unsigned = cast(Callable[[int], int], np.uint64)
"""An index that a kernel need not check for a minus sign."""

# `_nrt` is private to numba. With no reference counts on arrays, a learner's step is 8 to 20 times as fast.
_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk. A kernel frees the GIL, and allocates nothing."""
    if numba.config.DISABLE_JIT:
        return _interpreted(function)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled.compile = uncollected()(compiled.compile)  # which makes it a tenth quicker
    keep_on_disk(compiled)
    return cast(Function, compiled)


def lazy_kernel(function: Function) -> Function:
    """A kernel that makes one pass over its arrays, which for a small world a command does in Python."""
    interpreted, compiled = _interpreted(function), kernel(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return (interpreted if affords(arguments) else compiled)(*arguments)

    return cast(Function, call)


def _interpreted(function: Function) -> Function:
    return np.errstate(all="ignore")(function)  # compiled code overflows in silence too


def inline(function: Function) -> Function:
    """A part of a kernel. It can return an array only if it was given it. To Python it stays as it is."""
    if not numba.config.DISABLE_JIT:
        options = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": PartCompiler}
        part = numba.njit(**options, **_OPTIONS)(function)
        vars(function).update(_numba_type_=numba.typeof(part), _part=part)  # the type holds it only weakly
    return function


def compiled_as(choose: Callable[..., Any]) -> Callable[[Function], Function]:
    """A part of a kernel with a faster form, which `choose` returns when given the arguments' types.

    That form becomes part of its caller and takes its options, so it may return any array.
    """

    def register(function: Function) -> Function:
        overload(function, jit_options={"_nrt": True}, strict=False, inline="always")(choose)
        return function

    return register


@inline
def copy_into(target: Any, source: Any) -> None:
    """`target[:] = source`, for which numba would allocate."""
    for index in range(len(source)):
        target[index] = source[index]

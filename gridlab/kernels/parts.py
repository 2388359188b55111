"""Compiling a part of a kernel only as far as LLVM's intermediate form, which is what the kernel takes in.

By itself numba optimises each part and makes machine code of it, and again for each part around that one.
Leaving both to the kernel saves a quarter of the time. It takes private hooks, which test_jit.py watches.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda name, env: None)  # which would write into the machine code

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PartCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()

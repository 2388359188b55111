"""numba's compiler, less the work that a kernel does not need. That saves about half of the time.

By itself numba optimises each part of a kernel and makes machine code of it, and again for each part around
that one. Here a part goes only as far as LLVM's intermediate form, and the whole kernel is optimised once.
It takes private hooks, which test_jit.py watches.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, ClassVar

from numba import types
from numba.core import ir, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.types.functions import BaseFunction
from numba.extending import models, register_model

_UNUSED_PASSES = (  # for `with`, closures, literal arguments and arithmetic on whole arrays
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # it unpacks Python's arguments, once for each call
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def add_linking_library(self, library: Any) -> None:
        super().add_linking_library(library)
        if isinstance(library, _PartLibrary):  # which has not taken in its own parts
            self._linking_libraries += library._linking_libraries

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _PartLibrary(_KernelLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)  # which would write into the machine code

    def finalize(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=True, analysis_only=False)
class _PartTyping(typed_passes.NopythonTypeInference):  # type: ignore[misc]
    """Lets a part return any array, since the kernel's caller keeps them all alive."""

    _name = "gridlab_part_typing"

    def run_pass(self, state: Any) -> bool:
        state.typemap, state.return_type, state.calltypes, _ = typed_passes.type_inference_stage(
            state.typingctx, state.targetctx, state.func_ir, state.args, state.return_type
        )
        return True


class _Lower(Lower):  # type: ignore[misc]
    """Keeps off the stack what is assigned only at the start, such as `env`. LLVM is slow to take it off."""

    def _find_singly_assigned_variable(self) -> None:
        super()._find_singly_assigned_variable()
        assignments = Counter(
            each.target.name for block in self.blocks.values() for each in block.find_insts(ir.Assign)
        )
        for assignment in self.blocks[self.firstblk].find_insts(ir.Assign):
            if assignments[assignment.target.name] == 1:
                self._singly_assigned_vars.add(assignment.target.name)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "gridlab_lowering"
    lowering_class = _Lower


@contextmanager
def typing_once() -> Iterator[None]:
    """Remember each call's type, such as that of a float plus an int. numba works it out at every use."""
    functions: Any = BaseFunction
    known: dict[object, Any] = {}

    def recall(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if (call := (function, tuple(arguments), *keywords.items())) not in known:
            known[call] = work_out(function, context, arguments, keywords)
        return known[call]

    with global_compiler_lock:  # so that no other code is compiled meanwhile
        work_out, functions.get_call_type = functions.get_call_type, recall
        try:
            yield
        finally:
            functions.get_call_type = work_out


class KernelCompiler(Compiler):  # type: ignore[misc]
    library_class = _KernelLibrary
    changes: ClassVar[dict[Any, Any]] = {typed_passes.NativeLowering: _Lowering}
    """What takes the place of each of numba's passes, if anything."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        changed = ((self.changes.get(step, step), description) for step, description in pipeline.passes)
        pipeline.passes = [(step, description) for step, description in changed if step]
        pipeline.finalize()
        return [pipeline]


class PartCompiler(KernelCompiler):
    library_class = _PartLibrary
    changes = (
        KernelCompiler.changes
        | {typed_passes.NopythonTypeInference: _PartTyping}
        | dict.fromkeys(_UNUSED_PASSES)
    )


class _WholeTuple(models.TupleModel):  # type: ignore[misc]
    """Passed as one argument. numba would take a learner's `Env` apart into 200, at every call of a part."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@register_model(types.NamedTuple)  # type: ignore[untyped-decorator]
def _tuple_model(manager: Any, kind: Any) -> Any:
    ours = kind.instance_class.__module__.startswith("gridlab.")  # other code may be cached with numba's form
    return (_WholeTuple if ours else models.TupleModel)(manager, kind)

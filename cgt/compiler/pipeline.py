"""Numba's compiler, changed to inline generators, and to keep a plugin's meaning.

Numba inlines the function that creates a generator, but calls the one that resumes it. Inlined,
the generator's state stays in registers, and a loop over `options` becomes a plain loop.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

from typing import Any

from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import IRProcessing

from cgt.compiler.checked import NARROWING, narrows


class _Lower(Lower):
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.function.attributes.add("alwaysinline")


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "cgt_lowering"
    lowering_class = _Lower


@register_pass(mutates_CFG=False, analysis_only=False)
class _KeepStores(FunctionPass):
    """Follow each `row[i] = x` by `len(row)`, which costs nothing.

    In a function with a comprehension, Numba drops the store if `row` is not used again, although
    the list may have another name.
    """

    _name = "cgt_keep_stores"

    def __init__(self) -> None:  # abstract in the base class
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body, block.body = block.body, []
            for step in body:
                block.append(step)
                if isinstance(step, ir.SetItem):
                    place = step.loc
                    function, length = block.scope.make_temp(place), block.scope.make_temp(place)
                    use = ir.Expr.call(function, [step.target], (), place)
                    block.append(ir.Assign(ir.Global("len", len, place), function, place))
                    block.append(ir.Assign(use, length, place))
        return True


@register_pass(mutates_CFG=False, analysis_only=True)
class _NoNarrowing(AnalysisPass):
    """Numba casts each operand to fit the signature that it chose, even 1.5 to 1."""

    _name = "cgt_no_narrowing"

    def __init__(self) -> None:  # abstract in the base class
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for operation, signature in state.calltypes.items():
            taken = signature.args if signature else ()
            for operand, kind in zip(_operands(operation), taken, strict=False):
                if operand is not None and narrows(state.typemap[operand.name], kind):
                    raise TypingError(NARROWING, loc=operation.loc)
        return False


def _operands(operation: Any) -> list[Any]:
    """The variables that an operation takes, in the order of its signature."""
    if isinstance(operation, ir.SetItem):
        return [operation.target, operation.index, operation.value]
    if isinstance(operation, ir.StaticSetItem):
        return [operation.target, operation.index_var, operation.value]
    match getattr(operation, "op", None):
        case "call":
            return list(operation.args)
        case "binop" | "inplace_binop":
            return [operation.lhs, operation.rhs]
        case "getitem":
            return [operation.value, operation.index]
    return []


class InliningCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is NativeLowering else step, name) for step, name in pipeline.passes
        ]
        if self.state.flags.boundscheck:  # a plugin's code
            pipeline.add_pass_after(_KeepStores, IRProcessing)
            pipeline.add_pass_after(_NoNarrowing, NopythonTypeInference)
        pipeline.finalize()
        return [pipeline]

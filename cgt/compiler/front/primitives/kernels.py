"""The primitives of the solvers' kernels."""

from cgt.compiler import ir
from cgt.compiler.front import (
    memory,
)
from cgt.compiler.front.primitives.registry import as_word, writes
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    Array,
    Value,
)
from cgt.compiler.ir import POINTER, WORD
from cgt.compiler.library import primitives as own


@writes(own.restart)
def _restart(state: State) -> None:
    state.code.do("restart")


@writes(own.prefetch)
def _prefetch(state: State, array: Value, index: Value) -> None:
    state.code.do("prefetch", memory.place_in(state, array, as_word(state, index)))


@writes(own.enter)
def _enter(state: State, address: Value, *given: Value) -> Value:
    words: list[ir.Operand] = []
    for value in given:
        words += value.registers if isinstance(value.type, Array) else [as_word(state, value)]
    function = state.code.compute("cast", POINTER, as_word(state, address), detail="inttoptr")
    return state.integer(state.code.compute("enter", WORD, function, *words))

"""The intrinsics of the solvers' kernels."""

from cgt.compiler import ir
from cgt.compiler.front import (
    memory,
)
from cgt.compiler.front.primitives.registry import as_word, writes
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    Array,
    Value,
    boolean,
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


@writes(own.fence)
def _fence(state: State) -> None:
    state.code.do("fence")


@writes(own.swap_if)
def _swap_if(state: State, array: Value, index: Value, old: Value, new: Value) -> Value:
    place = memory.place_in(state, array, as_word(state, index))
    words = as_word(state, old), as_word(state, new)
    return boolean(state.code.compute("swap", ir.BIT, place, *words))


@writes(own.stirred)
def _stirred(state: State, number: Value, places: Value, factor: Value) -> Value:
    code, word = state.code, as_word(state, number)
    word = code.binary("xor", word, code.binary("ashr", word, places.constant))
    return state.integer(code.binary("mul", word, factor.constant))

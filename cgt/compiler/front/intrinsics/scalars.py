"""The intrinsics on numbers and characters."""

import operator

from cgt.compiler import ir
from cgt.compiler.front import (
    memory,
    numbers,
    operators,
)
from cgt.compiler.front.intrinsics.registry import emits
from cgt.compiler.front.state import State
from cgt.compiler.front.types import (
    CHAR,
    FLOAT,
    HELD_AS,
    INT,
    SCALARS,
    TypedValue,
    known,
)
from cgt.compiler.ir import REAL, SHORT
from cgt.compiler.library import intrinsics as own


@emits(own.is_integer, splits=1)
def _is_integer(_: State, value: TypedValue) -> TypedValue:
    return known(numbers.is_integer(value) and numbers.is_number(value))


@emits(own.is_real, splits=1)
def _is_real(_: State, value: TypedValue) -> TypedValue:
    return known(numbers.is_number(value))


@emits(own.as_int, splits=1)
def _as_int(state: State, value: TypedValue) -> TypedValue:
    if issubclass(value.cls, float):
        return numbers.truncated(state, state.call(own.as_float, value).registers[0])
    return state.call(own.as_index, value)


@emits(own.as_index, operator.index, splits=1)
def _as_index(state: State, value: TypedValue, /) -> TypedValue:
    if value.is_known and numbers.is_integer(value):
        return known(int(value.constant))
    return TypedValue(INT, (operators.as_index(state, value),))


@emits(own.as_count)
def _as_count(state: State, value: TypedValue) -> TypedValue:
    return state.integer(state.word(operators.as_index(state, value)))


@emits(own.as_float, splits=1)
def _as_float(state: State, value: TypedValue) -> TypedValue:
    number = numbers.to_python(value)
    if not numbers.is_number(number):
        state.trap_on_error(f"a {value.cls.__name__} is used as a float")
    return TypedValue(FLOAT, (numbers.as_double(state, number),))


@emits(own.to_python, splits=1)
def _to_python(_: State, value: TypedValue) -> TypedValue:
    return numbers.to_python(value)


@emits(own.to_numpy)
def _to_numpy(state: State, cls: TypedValue, value: TypedValue) -> TypedValue:
    return TypedValue(SCALARS[cls.constant], state.convert(value, HELD_AS[cls.constant]).registers)


@emits(own.popcount)
def _popcount(state: State, value: TypedValue) -> TypedValue:
    number = operators.as_index(state, value)
    return TypedValue(INT, (state.code.compute("math", number.kind, number, detail="ctpop"),))


@emits(own.bit_length)
def _bit_length(state: State, value: TypedValue) -> TypedValue:
    code, number = state.code, operators.as_index(state, value)
    zeros = code.compute("math", number.kind, number, ir.FALSE, detail="ctlz")
    width = ir.constant(number.kind, ir.bits_of(number.kind))
    return TypedValue(INT, (code.binary("sub", width, zeros),))


@emits(own.float_intrinsic)
def _float_intrinsic(state: State, how: TypedValue, value: TypedValue) -> TypedValue:
    number = state.code.compute("math", REAL, numbers.as_double(state, value), detail=how.constant)
    return numbers.checked_float(state, number)


@emits(own.call_libm, splits=3)
def _call_libm(state: State, name: TypedValue, *given: TypedValue) -> TypedValue:
    floats = [state.call(own.as_float, value).registers[0] for value in given]
    return numbers.checked_float(
        state, state.code.compute("c", REAL, *floats, detail=name.constant)
    )


@emits(ord, splits=1)
def _ord(state: State, text: TypedValue) -> TypedValue:
    if text.cls is not str:
        state.trap_on_error("ord() is given no string")
    state.guard(state.code.compare("eq", memory.length_of(state, text), 1), ir.RAISED)
    return state.integer(memory.item_at(state, text, ir.word(0)).registers[0])


@emits(chr)
def _chr(state: State, value: TypedValue) -> TypedValue:
    number = operators.as_index(state, value)
    state.guard(state.code.compare("ult", number, 0x110000), ir.RAISED)
    return TypedValue(CHAR, (state.code.resize(number, SHORT),))

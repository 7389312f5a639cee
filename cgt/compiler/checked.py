"""Arithmetic that gives Python's answer or raises. Numba's own wraps silently at 64 bits."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload

from cgt.compiler.kernel import inline

EXACT = 2**53  # floats hold every int up to here
LEAST = -(2**63)
INTS = (types.Integer, types.Boolean)
NUMBERS = (*INTS, types.Float)
NARROWING = "a float goes where ints are kept, or an int where bools are."


def typed(chooser: Callable[..., Any]) -> Any:
    """A function for compiled code, whose body `chooser` picks from the types of its arguments."""

    def stub(*arguments: Any) -> Any:
        raise NotImplementedError

    stub.__name__ = stub.__qualname__ = chooser.__name__
    overload(stub, strict=False, jit_options={"forceinline": True})(chooser)
    return stub


def primitive(declaration: Callable[..., Any]) -> Any:
    """A function for compiled code, which `declaration` types and writes in LLVM."""
    return intrinsic(declaration)


def _trapping(instruction: str) -> Any:
    def declare(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            result = getattr(builder, instruction)(*arguments)
            with builder.if_then(builder.extract_value(result, 1), likely=False):
                context.call_conv.return_user_exc(builder, OverflowError, ())
            return builder.extract_value(result, 0)

        return types.int64(types.int64, types.int64), emit

    return primitive(declare)


@inline
def _small(number: Any) -> Any:
    """Numba makes a float of an int that shares a variable with one, and may have rounded it."""
    if not -EXACT < number < EXACT and abs(number) != math.inf:
        raise OverflowError
    return number


def _binary(plain: Any, on_ints: Any, on_floats: Any = None, on_sequences: Any = None) -> Any:
    on_floats = on_floats or plain

    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, INTS) and isinstance(b, INTS):
            return lambda a, b: on_ints(int(a) + 0, int(b) + 0)
        if isinstance(a, NUMBERS) and isinstance(b, NUMBERS):
            return lambda a, b: _small(on_floats(_small(a), _small(b)))
        # A long constant is stored as an array, on which these would mean something else.
        sequence = isinstance(a, types.BaseTuple | types.List)
        if on_sequences and sequence and not isinstance(b, types.Array | types.Float):
            return lambda a, b: on_sequences(a, b)
        return None

    choose.__name__ = plain.__name__
    return typed(choose)


_add, _sub, _mul = (_trapping(f"s{name}_with_overflow") for name in ("add", "sub", "mul"))


@inline
def _floordiv(a: int, b: int) -> int:
    if a == LEAST and b == -1:
        raise OverflowError
    return a // b


@inline
def _truediv(a: int, b: int) -> float:
    if not (-EXACT <= a <= EXACT and -EXACT <= b <= EXACT):
        raise OverflowError
    return a / b


@inline
def _pow(base: int, exponent: int) -> int:
    if exponent < 0:
        raise OverflowError
    result = 1
    while exponent:
        if exponent & 1:
            result = _mul(result, base)
        exponent >>= 1
        if exponent:
            base = _mul(base, base)
    return result


@inline
def _float_pow(base: float, exponent: float) -> Any:
    result = float(base) ** float(exponent)  # with an int exponent, Numba would round at each step
    if not math.isfinite(result):
        raise OverflowError
    return result


@inline
def _repeat(entries: Any, times: int) -> Any:
    _mul(len(entries), times)  # Numba lets the length wrap
    return entries * times


@inline
def _repeat_in_place(entries: Any, times: int) -> Any:
    _mul(len(entries), times)
    entries *= integer(times)
    return entries


@inline
def _lshift(a: int, count: int) -> int:
    if not 0 <= count < 64 or a << count >> count != a:
        raise OverflowError
    return a << count


@inline
def _rshift(a: int, count: int) -> int:
    if count < 0:
        raise ValueError
    return a >> min(count, 63)


add = _binary(operator.add, _add, on_sequences=operator.add)
sub = _binary(operator.sub, _sub)
mul = _binary(operator.mul, _mul, on_sequences=_repeat)
floordiv = _binary(operator.floordiv, _floordiv)
mod = _binary(operator.mod, operator.mod)
truediv = _binary(operator.truediv, _truediv)
power = _binary(operator.pow, _pow, on_floats=_float_pow)
lshift = _binary(operator.lshift, _lshift)
rshift = _binary(operator.rshift, _rshift)


def narrows(given: Any, taken: Any) -> bool:
    """Whether Numba loses something in making a value of one type into another."""
    given, taken = (k.type if isinstance(k, types.Optional) else k for k in (given, taken))
    if isinstance(given, types.BaseTuple) and isinstance(taken, types.BaseTuple):
        return any(map(narrows, given, taken))
    if isinstance(given, types.List) and isinstance(taken, types.List):
        return narrows(given.dtype, taken.dtype)
    if isinstance(given, types.Float):
        return isinstance(taken, INTS)
    return isinstance(given, types.Integer) and isinstance(taken, types.Boolean)


def _in_place(plain: Any, checked: Any) -> Any:
    def choose(a: Any, b: Any) -> Any:
        if narrows(b, a) and isinstance(a, types.List):
            raise TypingError(NARROWING)
        if isinstance(a, types.List):  # other names for the list must see the change
            return lambda a, b: plain(a, b)
        return lambda a, b: checked(a, b)

    return typed(choose)


iadd, imul = _in_place(operator.iadd, add), _in_place(_repeat_in_place, mul)


@typed
def tally(total: Any, entry: Any) -> Any:
    """A step of sum(). From Python 3.12 it makes up for rounding, so there must be none."""

    def without_rounding(total: Any, entry: Any) -> Any:
        result = add(total, entry)
        if result - total != entry or result - entry != total:
            raise ArithmeticError
        return result

    if sys.version_info >= (3, 12) and (_holds(total, types.Float) or _holds(entry, types.Float)):
        return without_rounding
    return lambda total, entry: add(total, entry)


@inline
def negate(a: Any) -> Any:
    return sub(0, a)


@inline
def invert(a: Any) -> Any:
    return sub(-1, a)


@inline
def absolute(a: Any) -> Any:
    return sub(0, a) if a < 0 else a


@inline
def quotient_and_remainder(a: Any, b: Any) -> Any:
    return floordiv(a, b), mod(a, b)


@typed
def whole(number: Any) -> Any:
    def from_float(number: float) -> int:
        if not -EXACT < number < EXACT:
            raise OverflowError
        return int(number)

    if isinstance(number, INTS):
        return lambda number: int(number) + 0
    return from_float if isinstance(number, types.Float) else None


@typed
def integer(number: Any) -> Any:
    """Refuses a float, which Numba would cut short."""
    return (lambda number: number) if isinstance(number, INTS) else None


@typed
def bound(number: Any) -> Any:
    """A bound of a range, small enough that Numba can work out its length."""

    def check(number: int) -> int:
        if not -(2**62) < number < 2**62:
            raise OverflowError
        return number

    return check if isinstance(number, INTS) else None


def _is_immutable(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(_is_immutable, kind))
    if isinstance(kind, types.Optional):
        return _is_immutable(kind.type)
    return isinstance(kind, (*NUMBERS, types.NoneType, types.UnicodeType, types.StringLiteral))


@typed
def immutable(value: Any) -> Any:
    """Refuses lists and arrays, which stand in for some tuples and would compare differently."""
    return (lambda value: value) if _is_immutable(value) else None


@typed
def exact(value: Any) -> Any:
    """As `immutable`, for rules with floats: an int that meets one must not be rounded."""
    if isinstance(value, NUMBERS):
        return lambda value: _small(value)
    return lambda value: unrounded(immutable(value))


def _holds(kind: Any, wanted: type) -> bool:
    """Whether a value of this type is, or has within it, one of the wanted class."""
    if isinstance(kind, wanted):
        return True
    if isinstance(kind, types.BaseTuple):
        return any(_holds(each, wanted) for each in kind)
    if isinstance(kind, types.Optional):
        return _holds(kind.type, wanted)
    return isinstance(kind, types.List) and _holds(kind.dtype, wanted)


@typed
def unrounded(value: Any) -> Any:
    """Traps a float, at any depth, that is large enough to be a rounded int."""

    def in_tuple(value: Any) -> Any:
        unrounded(value[0])
        unrounded(value[1:])
        return value

    def in_list(value: Any) -> Any:
        for entry in value:
            unrounded(entry)
        return value

    def if_present(value: Any) -> Any:
        if value is not None:
            unrounded(_present(value))
        return value

    if not _holds(value, types.Float):
        return lambda value: value
    if isinstance(value, types.Float):
        return lambda value: _small(value)
    if isinstance(value, types.Optional):
        return if_present
    return in_list if isinstance(value, types.List) else in_tuple


@typed
def apart(changed: Any, read: Any) -> Any:
    """What is about to change, which must share no list with what is being read."""

    def check(changed: Any, read: Any) -> Any:
        if changed is read:
            raise RuntimeError
        return changed

    if not (_holds(changed, types.List) and _holds(read, types.List)):
        return lambda changed, read: changed
    flat = (isinstance(k, types.List) and not _holds(k.dtype, types.List) for k in (changed, read))
    return check if all(flat) else None


@typed
def equal(a: Any, b: Any) -> Any:
    if isinstance(a, types.Optional) or isinstance(b, types.Optional):
        return lambda a, b: (a is None and b is None) if a is None or b is None else a == b
    return lambda a, b: a == b


@typed
def truth(value: Any) -> Any:
    if isinstance(value, types.Optional):
        return lambda value: value is not None and truth(_present(value))
    if isinstance(value, types.Array):
        return lambda value: len(value) > 0
    return lambda value: bool(value)


@primitive
def _present(typing: Any, value: Any) -> Any:
    return value.type(value.type), lambda context, builder, signature, arguments: arguments[0]

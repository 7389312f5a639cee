"""Arithmetic that gives Python's answer or raises. Numba's own wraps silently at 64 bits."""

import math
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from cgt.compiler.kernel import inline

EXACT = 2**53  # floats hold every int up to here
LEAST = -(2**63)
INTS = (types.Integer, types.Boolean)
NUMBERS = (*INTS, types.Float)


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


def _binary(plain: Any, on_ints: Any, on_sequences: bool = False) -> Any:
    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, INTS) and isinstance(b, INTS):
            return lambda a, b: on_ints(int(a) + 0, int(b) + 0)
        numbers = isinstance(a, NUMBERS) and isinstance(b, NUMBERS)
        # A long constant is stored as an array, on which these would mean something else.
        sequences = on_sequences and isinstance(a, types.BaseTuple | types.List)
        if numbers or (sequences and not isinstance(b, types.Array)):
            return lambda a, b: plain(a, b)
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
def _lshift(a: int, count: int) -> int:
    if not 0 <= count < 64 or a << count >> count != a:
        raise OverflowError
    return a << count


@inline
def _rshift(a: int, count: int) -> int:
    if count < 0:
        raise ValueError
    return a >> min(count, 63)


add = _binary(operator.add, _add, on_sequences=True)
sub = _binary(operator.sub, _sub)
mul = _binary(operator.mul, _mul, on_sequences=True)
floordiv = _binary(operator.floordiv, _floordiv)
truediv = _binary(operator.truediv, _truediv)
power = _binary(operator.pow, _pow)
lshift = _binary(operator.lshift, _lshift)
rshift = _binary(operator.rshift, _rshift)


def _in_place(plain: Any, checked: Any) -> Any:
    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, types.List):  # other names for the list must see the change
            return lambda a, b: plain(a, b)
        return lambda a, b: checked(a, b)

    return typed(choose)


iadd, imul = _in_place(operator.iadd, add), _in_place(operator.imul, mul)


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
    return floordiv(a, b), a % b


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

    def check(value: Any) -> Any:
        if not -EXACT < value < EXACT and abs(value) != math.inf:
            raise OverflowError
        return value

    return check if isinstance(value, NUMBERS) else (lambda value: immutable(value))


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

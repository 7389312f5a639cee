"""NumPy's ints, bools and float64s, which rules get by indexing a constant array.

An operator is worked out on Python's numbers, and its result is given the class that NumPy would
give it. The code traps where NumPy would wrap round, or would divide by zero and only warn.
"""

import operator
from collections.abc import Callable
from typing import Any, SupportsFloat

import numpy as np

from cgt.compiler.library.intrinsics import (
    ask_for_class,
    is_real,
    refuse,
    to_numpy,
    to_python,
    trap,
)
from cgt.compiler.library.marks import compile_time

INTEGERS = tuple(dict.fromkeys(np.dtype(code).type for code in np.typecodes["AllInteger"]))
CLASSES: tuple[type, ...] = (np.bool, np.float64, *INTEGERS)

Operation = Callable[[Any, Any], Any]


@compile_time
def _result_class(operation: Operation, left: type, right: type) -> type | None:
    """Find the class of an operator's result, or None if the operator does not compile."""
    if not {left, right} <= {bool, int, float, *CLASSES}:
        return None
    try:
        cls = type(operation(left(1), right(1)))
    except TypeError:
        return None
    return None if cls is np.float64 and operation is pow else cls


@compile_time
def _limits(cls: type[np.integer]) -> tuple[int, int]:
    return int(np.iinfo(cls).min), int(np.iinfo(cls).max)


def _require_fit(cls: type, number: float) -> None:
    least, most = _limits(cls)
    if not least <= number <= most:
        trap()


def _wrapped(cls: type, result: float) -> object:
    if cls is np.bool:
        return to_numpy(cls, bool(result))
    if cls is np.float64:
        return to_numpy(cls, float(result))
    _require_fit(cls, result)
    return to_numpy(cls, int(result))


def _combined(operation: Operation, left: Any, right: Any) -> object:
    cls = _result_class(operation, type(left), type(right))
    if cls is None:
        refuse("this operator does not compile for a number of NumPy's. Convert it with int()")
    a, b = to_python(left), to_python(right)
    if cls is np.bool and operation is operator.add:
        ask_for_class()  # the sum of Python's bools may be 2
    if cls in INTEGERS:  # NumPy raises if one of Python's ints does not fit
        _require_fit(cls, a)
        _require_fit(cls, b)
    try:
        return _wrapped(cls, operation(a, b))
    except (ZeroDivisionError, ValueError):
        trap()


def _operators(operation: Operation) -> tuple[Operation, Operation]:
    """Make the method for an operator, and its reflected twin."""

    def forward(self: SupportsFloat, other: object) -> object:
        return _combined(operation, self, other)

    def reflected(self: SupportsFloat, other: object) -> object:
        return _combined(operation, other, self)

    return forward, reflected


def _comparison(relation: Operation) -> Operation:
    def compare(self: SupportsFloat, other: object) -> object:
        if other is None:
            return NotImplemented
        if not is_real(to_python(other)):  # with a tuple, say, NumPy gives an array
            trap()
        return to_numpy(np.bool, relation(to_python(self), to_python(other)))

    return compare


class Scalar:
    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(operator.mul)
    __truediv__, __rtruediv__ = _operators(operator.truediv)
    __floordiv__, __rfloordiv__ = _operators(operator.floordiv)
    __mod__, __rmod__ = _operators(operator.mod)
    __pow__, __rpow__ = _operators(pow)
    __lshift__, __rlshift__ = _operators(operator.lshift)
    __rshift__, __rrshift__ = _operators(operator.rshift)
    __and__, __rand__ = _operators(operator.and_)
    __or__, __ror__ = _operators(operator.or_)
    __xor__, __rxor__ = _operators(operator.xor)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __abs__(self: SupportsFloat) -> object:
        return _wrapped(type(self), abs(to_python(self)))

    def __bool__(self: SupportsFloat) -> bool:
        return bool(to_python(self))

    def __int__(self: SupportsFloat) -> int:
        return int(to_python(self))

    def __float__(self: SupportsFloat) -> float:
        return float(to_python(self))

    def item(self: SupportsFloat, /) -> object:
        return to_python(self)


class Bool(Scalar):
    def __invert__(self: SupportsFloat) -> object:
        ask_for_class()  # of Python's True, this would be -2
        return to_numpy(np.bool, not self)


class Number(Scalar):
    def __neg__(self: SupportsFloat) -> object:
        return _wrapped(type(self), -to_python(self))


class Integer(Number):
    def __mul__(self: SupportsFloat, other: Any) -> object:
        if type(other) in (str, tuple, list):
            return other * to_python(self)
        return _combined(operator.mul, self, other)

    __rmul__ = __mul__

    def __invert__(self: Any) -> object:
        return _wrapped(type(self), ~to_python(self))

    def __str__(self: SupportsFloat) -> str:
        return str(to_python(self))


METHODS: dict[type, type] = {np.bool: Bool, np.float64: Number, **dict.fromkeys(INTEGERS, Integer)}

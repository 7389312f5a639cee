"""Fractions and complex numbers, each stored as a struct of two numbers."""

import math
import sys
from fractions import Fraction
from numbers import Number
from typing import Any, Protocol, SupportsFloat, TypeGuard

from cgt.compiler.library.intrinsics import (
    as_float,
    as_index,
    is_integer,
    is_real,
    make_struct,
    refuse,
    trap,
)

# Before this, a real operand was made complex first, which can change the sign of a zero.
REALS_STAY_REAL = sys.version_info >= (3, 14)


class _Rational(SupportsFloat, Protocol):
    @property
    def numerator(self) -> int: ...
    @property
    def denominator(self) -> int: ...


class _Complex(Protocol):
    @property
    def real(self) -> float: ...
    @property
    def imag(self) -> float: ...


def new_fraction(numerator: object = 0, denominator: object = 1) -> Fraction:
    if not (_is_rational(numerator) and _is_rational(denominator)):
        refuse("only +, -, *, / and comparisons compile for a Fraction, made of whole numbers")
    return _reduced(_top(numerator) * _bottom(denominator), _bottom(numerator) * _top(denominator))


def _reduced(top: int, bottom: int) -> Fraction:
    if bottom == 0:
        raise ZeroDivisionError
    common = math.gcd(top, bottom) if bottom > 0 else -math.gcd(top, bottom)
    return make_struct(Fraction, top // common, bottom // common)


def _is_rational(number: object) -> bool:
    return is_integer(number) or isinstance(number, Fraction)


def _is_float(number: object) -> TypeGuard[float]:
    return type(number) is float


def _top(number: object) -> int:
    return as_index(number.numerator if isinstance(number, Fraction) else number)


def _bottom(number: object) -> int:
    return as_index(number.denominator) if isinstance(number, Fraction) else 1


def _declined(other: object) -> Any:
    """Return NotImplemented, but trap if Python's own class might have handled this operand."""
    if isinstance(other, Number):
        trap()
    return NotImplemented


def _sum(a: object, b: object, sign: int) -> Fraction:
    return _reduced(_top(a) * _bottom(b) + sign * _top(b) * _bottom(a), _bottom(a) * _bottom(b))


def _excess(a: _Rational, b: object) -> float:
    """Return a number that has the sign of a - b."""
    if _is_float(b):
        if float(a) == b:
            trap()  # they may differ by less than a float can tell
        return float(a) - b
    return _top(a) * _bottom(b) - _top(b) * _bottom(a)


def _is_ordered(other: object) -> bool:
    return _is_float(other) or _is_rational(other)


class Ratio:
    def __add__(self: _Rational, other: object) -> Fraction | float:
        if _is_float(other):
            return float(self) + other
        return _sum(self, other, 1) if _is_rational(other) else _declined(other)

    def __sub__(self: _Rational, other: object) -> Fraction | float:
        if _is_float(other):
            return float(self) - other
        return _sum(self, other, -1) if _is_rational(other) else _declined(other)

    def __rsub__(self: _Rational, other: object) -> Fraction | float:
        if _is_float(other):
            return other - float(self)
        return _sum(other, self, -1) if _is_rational(other) else _declined(other)

    def __mul__(self: _Rational, other: object) -> object:
        if _is_float(other):
            return float(self) * other
        if not _is_rational(other):
            return _declined(other)
        return _reduced(_top(self) * _top(other), _bottom(self) * _bottom(other))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self: _Rational, other: object) -> Fraction | float:
        if _is_float(other):
            return float(self) / other
        return new_fraction(self, other) if _is_rational(other) else _declined(other)

    def __rtruediv__(self: _Rational, other: object) -> Fraction | float:
        if _is_float(other):
            return other / float(self)
        return new_fraction(other, self) if _is_rational(other) else _declined(other)

    def __pow__(self: _Rational, exponent: object) -> Fraction:
        if not is_integer(exponent) or exponent < 0:
            trap()
        return make_struct(
            Fraction, _top(self) ** as_index(exponent), _bottom(self) ** as_index(exponent)
        )

    def __neg__(self: _Rational) -> Fraction:
        return make_struct(Fraction, -self.numerator, self.denominator)

    def __abs__(self: _Rational) -> Fraction:
        return make_struct(Fraction, abs(self.numerator), self.denominator)

    def __bool__(self: _Rational) -> bool:
        return _top(self) != 0

    def __float__(self: _Rational) -> float:
        return _top(self) / _bottom(self)

    def __int__(self: _Rational) -> int:
        whole = abs(_top(self)) // _bottom(self)
        return -whole if _top(self) < 0 else whole

    def __eq__(self: _Rational, other: object) -> bool:
        return _excess(self, other) == 0 if _is_ordered(other) else _declined(other)

    def __lt__(self: _Rational, other: object) -> bool:
        return _excess(self, other) < 0 if _is_ordered(other) else _declined(other)

    def __le__(self: _Rational, other: object) -> bool:
        return _excess(self, other) <= 0 if _is_ordered(other) else _declined(other)

    def __gt__(self: _Rational, other: object) -> bool:
        return _excess(self, other) > 0 if _is_ordered(other) else _declined(other)

    def __ge__(self: _Rational, other: object) -> bool:
        return _excess(self, other) >= 0 if _is_ordered(other) else _declined(other)


def new_complex(real: object = 0.0, imag: object = 0.0) -> complex:
    if isinstance(real, complex | str) or isinstance(imag, complex):
        refuse("complex() compiles only for two real numbers")
    return make_struct(complex, as_float(real), as_float(imag))


def _is_operand(number: object) -> bool:
    return is_real(number) or type(number) is complex


def _as_complex(number: object) -> complex:
    return number if isinstance(number, complex) else make_struct(complex, as_float(number), 0.0)


class Complex:
    def __add__(self: _Complex, other: object) -> object:
        if not _is_operand(other):
            return _declined(other)
        if REALS_STAY_REAL and is_real(other):
            return make_struct(complex, self.real + as_float(other), self.imag)
        other = _as_complex(other)
        return make_struct(complex, self.real + other.real, self.imag + other.imag)

    def __sub__(self: _Complex, other: object) -> object:
        if not _is_operand(other):
            return _declined(other)
        other = _as_complex(other)
        return make_struct(complex, self.real - other.real, self.imag - other.imag)

    def __rsub__(self: _Complex, other: object) -> object:
        if not _is_operand(other):
            return _declined(other)
        if REALS_STAY_REAL and is_real(other):
            return make_struct(complex, as_float(other) - self.real, -self.imag)
        return Complex.__sub__(_as_complex(other), self)

    def __mul__(self: _Complex, other: object) -> object:
        if not _is_operand(other):
            return _declined(other)
        if REALS_STAY_REAL and is_real(other):
            return make_struct(complex, self.real * as_float(other), self.imag * as_float(other))
        a, b = self, _as_complex(other)
        return make_struct(
            complex, a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self: _Complex) -> complex:
        return make_struct(complex, -self.real, -self.imag)

    def __bool__(self: _Complex) -> bool:
        return self.real != 0 or self.imag != 0

    def __eq__(self: _Complex, other: object) -> Any:
        if not _is_operand(other):
            return _declined(other)
        other = _as_complex(other)
        return self.real == other.real and self.imag == other.imag

    def conjugate(self: _Complex) -> complex:
        return make_struct(complex, self.real, -self.imag)

"""Fractions and complex numbers, each as a record of two numbers."""

import math
from fractions import Fraction
from typing import Any

from cgt.compiler.library.primitives import as_float, give_up, make, refuse


def new_fraction(numerator: Any = 0, denominator: Any = 1) -> Any:
    if not (isinstance(numerator, int | Fraction) and isinstance(denominator, int | Fraction)):
        refuse("only +, -, *, / and comparisons compile for a Fraction, made of whole numbers")
    top, bottom = _top(numerator) * _bottom(denominator), _bottom(numerator) * _top(denominator)
    if bottom == 0:
        raise ZeroDivisionError
    common = math.gcd(top, bottom) if bottom > 0 else -math.gcd(top, bottom)
    return make(Fraction, top // common, bottom // common)


def _top(number: Any) -> Any:
    return number.numerator if isinstance(number, Fraction) else number


def _bottom(number: Any) -> Any:
    return number.denominator if isinstance(number, Fraction) else 1


def _sum(a: Any, b: Any) -> Any:
    if isinstance(a, float) or isinstance(b, float):
        return float(a) + float(b)
    if not isinstance(b, int | Fraction):
        return NotImplemented
    return new_fraction(_top(a) * _bottom(b) + _top(b) * _bottom(a), _bottom(a) * _bottom(b))


def _quotient(a: Any, b: Any) -> Any:
    return float(a) / float(b) if isinstance(a, float) or isinstance(b, float) else Fraction(a, b)


def _excess(a: Fraction, b: Any) -> Any:
    """A number with the sign of a - b."""
    if isinstance(b, float):
        if float(a) == b:
            give_up()  # they may differ by less than a float can tell
        return float(a) - b
    return a.numerator * _bottom(b) - _top(b) * a.denominator


class Ratio:
    __add__ = __radd__ = _sum

    def __sub__(self: Any, other: Any) -> Any:
        return float(self) - other if isinstance(other, float) else _sum(self, -other)

    def __rsub__(self: Any, other: Any) -> Any:
        return other - float(self) if isinstance(other, float) else _sum(-self, other)

    def __mul__(self: Any, other: Any) -> Any:
        if isinstance(other, float):
            return float(self) * other
        if not isinstance(other, int | Fraction):
            return NotImplemented
        return new_fraction(_top(self) * _top(other), _bottom(self) * _bottom(other))

    __rmul__ = __mul__
    __truediv__ = _quotient

    def __rtruediv__(self: Any, other: Any) -> Any:
        return _quotient(other, self)

    def __pow__(self: Any, exponent: Any) -> Any:
        if not isinstance(exponent, int) or exponent < 0:
            give_up()
        return make(Fraction, self.numerator**exponent, self.denominator**exponent)

    def __neg__(self: Any) -> Any:
        return make(Fraction, -self.numerator, self.denominator)

    def __abs__(self: Any) -> Any:
        return make(Fraction, abs(self.numerator), self.denominator)

    def __bool__(self: Any) -> Any:
        return self.numerator != 0

    def __float__(self: Any) -> Any:
        return self.numerator / self.denominator

    def __int__(self: Any) -> Any:
        whole = abs(self.numerator) // self.denominator
        return -whole if self.numerator < 0 else whole

    def __eq__(self: Any, other: Any) -> Any:
        is_real = isinstance(other, int | float | Fraction)
        return _excess(self, other) == 0 if is_real else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return _excess(self, other) < 0

    def __le__(self: Any, other: Any) -> Any:
        return _excess(self, other) <= 0

    def __gt__(self: Any, other: Any) -> Any:
        return _excess(self, other) > 0

    def __ge__(self: Any, other: Any) -> Any:
        return _excess(self, other) >= 0


def new_complex(real: Any = 0.0, imag: Any = 0.0) -> Any:
    if isinstance(real, complex | str) or isinstance(imag, complex):
        refuse("complex() compiles only for two real numbers")
    return make(complex, as_float(real), as_float(imag))


def _as_complex(number: Any) -> Any:
    """Versions of Python differ in the sign that a real operand gives a zero. It compares equal."""
    if isinstance(number, Fraction):
        give_up()
    return number if isinstance(number, complex) else new_complex(number)


class Complex:
    def __add__(self: Any, other: Any) -> Any:
        other = _as_complex(other)
        return make(complex, self.real + other.real, self.imag + other.imag)

    def __sub__(self: Any, other: Any) -> Any:
        other = _as_complex(other)
        return make(complex, self.real - other.real, self.imag - other.imag)

    def __rsub__(self: Any, other: Any) -> Any:
        return _as_complex(other) - self

    def __mul__(self: Any, other: Any) -> Any:
        a, b = self, _as_complex(other)
        return make(complex, a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self: Any) -> Any:
        return make(complex, -self.real, -self.imag)

    def __bool__(self: Any) -> Any:
        return self.real != 0 or self.imag != 0

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, int | float | complex | Fraction):
            return NotImplemented
        other = _as_complex(other)
        return self.real == other.real and self.imag == other.imag

    def conjugate(self: Any) -> Any:
        return make(complex, self.real, -self.imag)

"""Numbers: the builtins, the methods of int and float, and `math`."""

import math
import sys
from collections.abc import Iterable
from typing import SupportsAbs, SupportsFloat, SupportsIndex

from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_float,
    as_index,
    as_int,
    bit_length,
    call_libm,
    dispatch,
    float_intrinsic,
    is_integer,
    is_known,
    is_real,
    popcount,
    refuse,
    spend_fuel,
    trap,
)
from cgt.compiler.library.protocols import T

SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


def abs_(number: SupportsAbs[T], /) -> T | float:
    return dispatch(_abs, number)


def _abs(number: SupportsAbs[T]) -> T | float:
    if not is_real(number):
        return number.__abs__()
    if isinstance(number, float):
        return float_intrinsic("fabs", number)
    whole = as_index(number)
    return -whole if whole < 0 else whole


def pow_(base: float, exp: float, mod: int | None = None) -> object:
    if mod is None:
        return base**exp
    if not (is_integer(base) and is_integer(exp) and is_integer(mod)) or exp < 0 or mod == 0:
        trap()
    factor, exponent, modulus = as_index(base), as_index(exp), as_index(mod)
    result = 1
    while exponent:
        factor %= modulus
        if exponent & 1:
            result = result * factor % modulus
        exponent >>= 1
        if exponent:
            factor *= factor
    return result % modulus


def power_operator(base: float, exponent: float) -> float:
    """Apply the operator `**` to two ints or floats."""
    if isinstance(base, float) or isinstance(exponent, float):
        return _finite_libm("pow", base, exponent)
    factor, times = as_index(base), as_index(exponent)
    if times < 0:
        trap()
    if is_known(factor) and factor == 2:
        return 1 << times
    if is_known(times) and times == 2:
        return factor * factor
    result = 1
    while times:
        if times & 1:
            result *= factor
        times >>= 1
        if times:
            factor *= factor
    return result


def _finite_libm(name: str, *numbers: object) -> float:
    """Call the C function that Python calls. Trap at an infinite result, where Python raises."""
    result = call_libm(name, *numbers)
    if isinf(result):
        trap()
    return result


def float_modulo(a: float, b: float) -> float:
    if b == 0:
        raise ZeroDivisionError
    left = call_libm("fmod", a, b)
    if left == 0:
        return 0.0 if b > 0 else -0.0
    return left + b if (left < 0) != (b < 0) else left


def floor_divide(a: float, b: float) -> float:
    if b == 0:
        raise ZeroDivisionError
    left = call_libm("fmod", a, b)
    quotient = (a - left) / b
    if left != 0 and (left < 0) != (b < 0):
        quotient -= 1.0
    if quotient == 0:
        return 0.0 * (a / b)  # for its sign
    below = float_intrinsic("floor", quotient)
    return below + 1.0 if quotient - below > 0.5 else below


def divmod_(a: float, b: float, /) -> tuple[float, float]:
    return dispatch(_divmod, a, b)


def _divmod(a: float, b: float) -> tuple[float, float]:
    if isinstance(a, numpy_scalars.CLASSES) or isinstance(b, numpy_scalars.CLASSES):
        return a // b, a % b
    if not (is_real(a) and is_real(b)):
        trap()
    one = as_float(a) if isinstance(a, float) else as_index(a)
    other = as_float(b) if isinstance(b, float) else as_index(b)
    return one // other, one % other


def to_float(number: SupportsFloat | str = 0.0, /) -> float:
    return dispatch(_to_float, number)


def _to_float(number: SupportsFloat | str) -> float:
    if isinstance(number, str):
        refuse("reading a float from a string does not compile")
    if is_real(number):
        return as_float(number)
    result = number.__float__()
    if not isinstance(result, float):
        trap()
    return as_float(result)


def round_(number: object, ndigits: object = None) -> int:
    if ndigits is not None:
        refuse("round() compiles only to a whole number")
    return _rounded("rint", number)


def _rounded(how: str, number: object) -> int:
    """Round a number to an int. `how` is "floor", "ceil" or "rint"."""
    if isinstance(number, float):
        return as_int(float_intrinsic(how, as_float(number)))
    if how != "rint" and not is_integer(number):  # `math` makes a float of an int of NumPy's
        return as_int(as_float(number))
    return as_index(number)


def sum_(items: Iterable[float], /, start: float = 0) -> float:
    if isinstance(start, str | bytes | bytearray):
        trap()
    total = start
    for item in items:
        before, total = total, total + item
        may_differ = SUM_IS_COMPENSATED and isinstance(total, float | complex)
        if may_differ and (total - before != item or total - item != before):
            trap()
    return total


def prod(items: Iterable[float], /, *, start: float = 1) -> float:
    total = start
    for item in items:
        total = total * item
    return total


def floor(number: object, /) -> int:
    return _rounded("floor", number)


def ceil(number: object, /) -> int:
    return _rounded("ceil", number)


def sqrt(number: object, /) -> float:
    real = as_float(number)
    if real < 0:
        raise ValueError
    return float_intrinsic("sqrt", real)


def isqrt(number: int, /) -> int:
    square = as_index(number)
    if square < 0:
        raise ValueError
    root = 1 << (bit_length(square) + 1) // 2
    while root and root > square // root:
        root = (root + square // root) // 2
    return root


def gcd(*numbers: int) -> int:
    divisor = 0
    for number in numbers:
        other = abs(as_index(number))
        while other:
            divisor, other = other, divisor % other
    return divisor


def lcm(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        other = abs(as_index(number))
        if other == 0 or multiple == 0:
            multiple = 0
        else:
            multiple *= other // gcd(multiple, other)
    return multiple


def perm(n: int, k: int | None = None, /) -> int:
    items = as_index(n)
    taken = items if k is None else as_index(k)
    if items < 0 or taken < 0:
        raise ValueError
    if taken > items:
        return 0
    count = 1
    for index in range(taken):
        count *= items - index
    return count


def factorial(n: int, /) -> int:
    return perm(n)


def comb(n: int, k: int, /) -> int:
    items, taken = as_index(n), as_index(k)
    if items < 0 or taken < 0:
        raise ValueError
    if taken > items:
        return 0
    count = 1
    for index in range(min(taken, items - taken)):
        spend_fuel(1)
        count = count * (items - index) // (index + 1)
    return count


def copysign(size: object, sign: object, /) -> float:
    if isinstance(sign, float) and sign == 0:  # which may be -0.0
        trap()
    return -fabs(size) if as_float(sign) < 0 else fabs(size)


def fabs(number: object, /) -> float:
    return abs(as_float(number))


def isinf(number: object, /) -> bool:
    return fabs(number) == math.inf


def isfinite(number: object, /) -> bool:
    return not isinf(number)


def log2(number: object, /) -> float:
    return _finite_libm("log2", number)


def log(number: object, base: object = NOTHING, /) -> float:
    natural = _finite_libm("log", number)
    return natural if base is NOTHING else natural / _finite_libm("log", base)


def exp(number: object, /) -> float:
    return _finite_libm("exp", number)


def float_power(base: object, exponent: object, /) -> float:
    return _finite_libm("pow", base, exponent)


class Int:
    def bit_count(self: SupportsIndex, /) -> int:
        return popcount(abs(as_index(self)))

    def bit_length(self: SupportsIndex, /) -> int:
        return bit_length(abs(as_index(self)))


class Float:
    def is_integer(self: SupportsFloat, /) -> bool:
        return isfinite(self) and float_intrinsic("floor", self) == self

"""Numbers: the builtins, the methods of int and float, and `math`."""

import math
import sys
from collections.abc import Iterable
from typing import SupportsAbs, SupportsFloat, SupportsIndex

from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.primitives import (
    NOTHING,
    as_float,
    as_int,
    as_whole,
    bits_in,
    each_case,
    from_c,
    give_up,
    is_known,
    is_real,
    is_whole,
    ones_in,
    refuse,
    rounded,
    spend,
)
from cgt.compiler.library.protocols import T

SUM_MAKES_UP_FOR_ROUNDING = sys.version_info >= (3, 12)


def absolute(number: SupportsAbs[T], /) -> T | float:
    return each_case(_absolute, number)


def _absolute(number: SupportsAbs[T]) -> T | float:
    if not is_real(number):
        return number.__abs__()
    if isinstance(number, float):
        return rounded("fabs", number)
    whole = as_whole(number)
    return -whole if whole < 0 else whole


def power(base: float, exp: float, mod: int | None = None) -> object:
    if mod is None:
        return base**exp
    if not (is_whole(base) and is_whole(exp) and is_whole(mod)) or exp < 0 or mod == 0:
        give_up()
    factor, exponent, modulus = as_whole(base), as_whole(exp), as_whole(mod)
    result = 1
    while exponent:
        factor %= modulus
        if exponent & 1:
            result = result * factor % modulus
        exponent >>= 1
        if exponent:
            factor *= factor
    return result % modulus


def raised(base: float, exponent: float) -> float:
    """Apply the operator `**` to two ints or floats."""
    if isinstance(base, float) or isinstance(exponent, float):
        return _of_c("pow", base, exponent)
    factor, times = as_whole(base), as_whole(exponent)
    if times < 0:
        give_up()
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


def _of_c(name: str, *numbers: object) -> float:
    """Call the C function that Python calls. Trap at an infinite result, where Python raises."""
    result = from_c(name, *numbers)
    if is_infinite(result):
        give_up()
    return result


def float_modulo(a: float, b: float) -> float:
    if b == 0:
        raise ZeroDivisionError
    left = from_c("fmod", a, b)
    if left == 0:
        return 0.0 if b > 0 else -0.0
    return left + b if (left < 0) != (b < 0) else left


def floor_divide(a: float, b: float) -> float:
    if b == 0:
        raise ZeroDivisionError
    left = from_c("fmod", a, b)
    quotient = (a - left) / b
    if left != 0 and (left < 0) != (b < 0):
        quotient -= 1.0
    if quotient == 0:
        return 0.0 * (a / b)  # for its sign
    below = rounded("floor", quotient)
    return below + 1.0 if quotient - below > 0.5 else below


def divide(a: float, b: float, /) -> tuple[float, float]:
    return each_case(_divide, a, b)


def _divide(a: float, b: float) -> tuple[float, float]:
    if isinstance(a, numpy_scalars.CLASSES) or isinstance(b, numpy_scalars.CLASSES):
        return a // b, a % b
    if not (is_real(a) and is_real(b)):
        give_up()
    one = as_float(a) if isinstance(a, float) else as_whole(a)
    other = as_float(b) if isinstance(b, float) else as_whole(b)
    return one // other, one % other


def to_float(number: SupportsFloat | str = 0.0, /) -> float:
    return each_case(_to_float, number)


def _to_float(number: SupportsFloat | str) -> float:
    if isinstance(number, str):
        refuse("reading a float from a string does not compile")
    if is_real(number):
        return as_float(number)
    result = number.__float__()
    if not isinstance(result, float):
        give_up()
    return as_float(result)


def round_off(number: object, ndigits: object = None) -> int:
    if ndigits is not None:
        refuse("round() compiles only to a whole number")
    return _made_whole("rint", number)


def _made_whole(how: str, number: object) -> int:
    """Round a number to an int. `how` is "floor", "ceil" or "rint"."""
    if isinstance(number, float):
        return as_int(rounded(how, as_float(number)))
    if how != "rint" and not is_whole(number):  # `math` makes a float of an int of NumPy's
        return as_int(as_float(number))
    return as_whole(number)


def add_up(items: Iterable[float], /, start: float = 0) -> float:
    if isinstance(start, str | bytes | bytearray):
        give_up()
    total = start
    for item in items:
        before, total = total, total + item
        may_differ = SUM_MAKES_UP_FOR_ROUNDING and isinstance(total, float | complex)
        if may_differ and (total - before != item or total - item != before):
            give_up()
    return total


def multiply_out(items: Iterable[float], /, *, start: float = 1) -> float:
    total = start
    for item in items:
        total = total * item
    return total


def floor(number: object, /) -> int:
    return _made_whole("floor", number)


def ceiling(number: object, /) -> int:
    return _made_whole("ceil", number)


def square_root(number: object, /) -> float:
    real = as_float(number)
    if real < 0:
        raise ValueError
    return rounded("sqrt", real)


def whole_root(number: int, /) -> int:
    square = as_whole(number)
    if square < 0:
        raise ValueError
    root = 1 << (bits_in(square) + 1) // 2
    while root and root > square // root:
        root = (root + square // root) // 2
    return root


def common_divisor(*numbers: int) -> int:
    divisor = 0
    for number in numbers:
        other = abs(as_whole(number))
        while other:
            divisor, other = other, divisor % other
    return divisor


def common_multiple(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        other = abs(as_whole(number))
        if other == 0 or multiple == 0:
            multiple = 0
        else:
            multiple *= other // common_divisor(multiple, other)
    return multiple


def arrangements(n: int, k: int | None = None, /) -> int:
    items = as_whole(n)
    taken = items if k is None else as_whole(k)
    if items < 0 or taken < 0:
        raise ValueError
    if taken > items:
        return 0
    count = 1
    for index in range(taken):
        count *= items - index
    return count


def factorial(n: int, /) -> int:
    return arrangements(n)


def choices(n: int, k: int, /) -> int:
    items, taken = as_whole(n), as_whole(k)
    if items < 0 or taken < 0:
        raise ValueError
    if taken > items:
        return 0
    count = 1
    for index in range(min(taken, items - taken)):
        spend(1)
        count = count * (items - index) // (index + 1)
    return count


def with_sign(size: object, sign: object, /) -> float:
    if isinstance(sign, float) and sign == 0:  # which may be -0.0
        give_up()
    return -float_size(size) if as_float(sign) < 0 else float_size(size)


def float_size(number: object, /) -> float:
    return abs(as_float(number))


def is_infinite(number: object, /) -> bool:
    return float_size(number) == math.inf


def is_finite(number: object, /) -> bool:
    return not is_infinite(number)


def binary_logarithm(number: object, /) -> float:
    return _of_c("log2", number)


def logarithm(number: object, base: object = NOTHING, /) -> float:
    natural = _of_c("log", number)
    return natural if base is NOTHING else natural / _of_c("log", base)


def exponential(number: object, /) -> float:
    return _of_c("exp", number)


def float_power(base: object, exponent: object, /) -> float:
    return _of_c("pow", base, exponent)


class Int:
    def bit_count(self: SupportsIndex, /) -> int:
        return ones_in(abs(as_whole(self)))

    def bit_length(self: SupportsIndex, /) -> int:
        return bits_in(abs(as_whole(self)))


class Float:
    def is_integer(self: SupportsFloat, /) -> bool:
        return is_finite(self) and rounded("floor", self) == self

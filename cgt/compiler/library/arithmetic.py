"""Numbers: the builtins, the methods of int and float, and `math`."""

import math
import sys
from collections.abc import Iterable
from typing import Any

from cgt.compiler.library.primitives import (
    as_float,
    as_int,
    bits_in,
    from_c,
    give_up,
    is_known,
    ones_in,
    refuse,
    rounded,
    spend,
)

SUM_MAKES_UP_FOR_ROUNDING = sys.version_info >= (3, 12)


def absolute(number: Any) -> Any:
    if isinstance(number, float):
        return rounded("fabs", number)
    if isinstance(number, int):
        return -number if number < 0 else +number
    return number.__abs__()


def power(base: Any, exponent: Any, modulus: Any = None) -> Any:
    if not (isinstance(base, int | float) and isinstance(exponent, int | float)):
        return base**exponent
    if isinstance(base, float) or isinstance(exponent, float):
        return _of_c("pow", base, exponent)
    if exponent < 0:
        give_up()
    if is_known(base) and base == 2 and modulus is None:
        return 1 << exponent
    if is_known(exponent) and exponent == 2 and modulus is None:
        return base * base
    result = 1
    while exponent:
        if modulus is not None:
            base %= modulus
        if exponent & 1:
            result = result * base if modulus is None else result * base % modulus
        exponent >>= 1
        if exponent:
            base *= base
    return result if modulus is None else result % modulus


def _of_c(name: str, *numbers: Any) -> float:
    """By the function that Python calls too. Where that raises, the result is not finite."""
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
    return rounded("rint", quotient)


def divide(a: Any, b: Any) -> tuple[Any, Any]:
    return a // b, a % b


def to_float(number: Any = 0.0) -> Any:
    if isinstance(number, str):
        refuse("reading a float from a string does not compile")
    return as_float(number) if isinstance(number, int | float) else number.__float__()


def round_off(number: Any, digits: Any = None) -> Any:
    if digits is not None:
        refuse("round() compiles only to a whole number")
    return as_int(rounded("rint", number)) if isinstance(number, float) else _whole(number)


def add_up(items: Iterable[Any], /, start: Any = 0) -> Any:
    total = start
    for item in items:
        before, total = total, total + item
        may_differ = SUM_MAKES_UP_FOR_ROUNDING and isinstance(total, float)
        if may_differ and (total - before != item or total - item != before):
            give_up()
    return total


def multiply_out(items: Iterable[Any], /, *, start: Any = 1) -> Any:
    total = start
    for item in items:
        total = total * item
    return total


def floor(number: Any) -> int:
    return as_int(rounded("floor", number)) if isinstance(number, float) else _whole(number)


def ceiling(number: Any) -> int:
    return as_int(rounded("ceil", number)) if isinstance(number, float) else _whole(number)


def square_root(number: Any) -> float:
    if number < 0:
        raise ValueError
    return rounded("sqrt", as_float(number))


def whole_root(number: int) -> int:
    if _whole(number) < 0:
        raise ValueError
    root = 1 << (bits_in(number) + 1) // 2
    while root and root > number // root:
        root = (root + number // root) // 2
    return root


def _whole(number: Any) -> int:
    whole: int = number | 0  # which raises for a float
    return whole


def common_divisor(*numbers: int) -> int:
    divisor = 0
    for number in numbers:
        other = abs(_whole(number))
        while other:
            divisor, other = other, divisor % other
    return divisor


def common_multiple(*numbers: int) -> int:
    multiple = 1
    for number in numbers:
        if _whole(number) == 0 or multiple == 0:
            multiple = 0
        else:
            multiple *= abs(number) // common_divisor(multiple, number)
    return multiple


def arrangements(n: int, k: int | None = None) -> int:
    taken = n if k is None else k
    if _whole(n) < 0 or _whole(taken) < 0:
        raise ValueError
    if taken > n:
        return 0
    count = 1
    for index in range(taken):
        count *= n - index
    return count


def factorial(n: int) -> int:
    return arrangements(n)


def choices(n: int, k: int) -> int:
    if _whole(n) < 0 or _whole(k) < 0:
        raise ValueError
    if k > n:
        return 0
    count = 1
    for index in range(min(k, n - k)):
        spend(1)
        count = count * (n - index) // (index + 1)
    return count


def with_sign(size: Any, sign: Any) -> float:
    if isinstance(sign, float) and sign == 0:
        give_up()
    return -abs(as_float(size)) if sign < 0 else abs(as_float(size))


def float_size(number: Any) -> float:
    return abs(as_float(number))


def is_infinite(number: Any) -> bool:
    return abs(as_float(number)) == math.inf


def is_finite(number: Any) -> bool:
    return not is_infinite(number)


def binary_logarithm(number: Any) -> float:
    return _of_c("log2", number)


def logarithm(number: Any, base: Any = None) -> float:
    return _of_c("log", number) if base is None else _of_c("log", number) / _of_c("log", base)


def exponential(number: Any) -> float:
    return _of_c("exp", number)


def float_power(base: Any, exponent: Any) -> float:
    return _of_c("pow", base, exponent)


class Int:
    def bit_count(self: Any) -> int:
        return ones_in(abs(self))

    def bit_length(self: Any) -> int:
        return bits_in(abs(self))


class Float:
    def is_integer(self: Any) -> bool:
        return is_finite(self) and rounded("floor", self) == self

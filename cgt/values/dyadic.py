"""Dyadic numbers as whole multiples of one tiny unit: exact, and much faster than Fractions."""

from fractions import Fraction

from cgt.errors import InputError, ValueTooLarge

BITS = 1024  # on each side of the point
ONE = 1 << BITS


def is_dyadic(number: int | Fraction) -> bool:
    return number.denominator.bit_count() == 1


def from_fraction(number: int | Fraction) -> int:
    if not isinstance(number, int | Fraction):
        raise InputError(f"Expected an int or a Fraction, not {number!r}.")
    if not is_dyadic(number):
        raise InputError(f"{number} is no short game: a denominator must be a power of two.")
    if number.denominator > ONE:
        raise _too_fine()
    return number.numerator * (ONE // number.denominator)


def to_fraction(number: int) -> Fraction:
    return Fraction(number, ONE)


def options(number: int) -> tuple[list[int], list[int]]:
    """Return Left's options and Right's, in a number's canonical form."""
    if number % ONE:
        step = number & -number  # its lowest bit: one over its denominator
        return [number - step], [number + step]
    left = [number - ONE] if number > 0 else []
    right = [number + ONE] if number < 0 else []
    return left, right


def birthday(number: int) -> int:
    whole, rest = divmod(abs(number), ONE)
    return whole + (to_fraction(rest).denominator.bit_length() if rest else 0)


def simplest(least: int, most: int) -> int:
    """Return the number born first in a closed interval."""
    if least > most:
        raise _too_fine()
    if most < 0:
        return -simplest(-most, -least)
    if least <= 0:
        return 0
    # The coarsest grid that has a point in the interval, but none coarser than the integers.
    highest_differing_bit = ((least - 1) ^ most).bit_length() - 1
    step = min(1 << highest_differing_bit, ONE)
    return least + (-least % step)  # rounded up to the grid


def _too_fine() -> ValueTooLarge:
    return ValueTooLarge(f"The denominator of a number may be at most 2^{BITS}.")

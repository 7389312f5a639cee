"""Canonical forms, each stored once, so that equal values are the same object."""

import threading
from collections.abc import Collection, Hashable
from functools import cached_property
from typing import TypeAlias
from weakref import WeakValueDictionary

from cgt.errors import ValueTooLarge
from cgt.values.dyadic import BITS

MOST_DEPTH = 100  # levels of options above the simple forms
MOST_UNFOLDED = 1000  # the largest nimber whose options are listed

Options: TypeAlias = tuple["Form", ...]


class Form:
    """A partizan game: Left's options, Right's options, and its stops in the units of `dyadic`."""

    is_number = False

    def __init__(self, left: Options, right: Options) -> None:
        self.left, self.right = left, right
        self.left_stop: int = max([option.right_stop for option in left])
        self.right_stop: int = min([option.left_stop for option in right])
        self.stops = self.left_stop, self.right_stop
        self.stops_from_the_right = self.right_stop, self.left_stop
        self.depth: int = 1 + max([option.depth for option in left + right])

    def __reduce__(self) -> tuple[object, ...]:
        return from_canonical, (self.left, self.right)


class Simple(Form):
    """A number, plus ups, plus a nimber. Its options are made only when they are needed.

    A number lists none: by the number avoidance theorem, arithmetic never has to move in one.
    """

    def __init__(self, number: int, ups: int, nimber: int) -> None:
        self.number = self.left_stop = self.right_stop = number
        self.stops = self.stops_from_the_right = number, number
        self.ups, self.nimber = ups, nimber
        self.is_number = not (ups or nimber)
        self.depth = 0

    def __reduce__(self) -> tuple[object, ...]:
        return simple, (self.number, self.ups, self.nimber)

    @cached_property
    def left(self) -> Options:  # type: ignore[override]
        return self._options(1)

    @cached_property
    def right(self) -> Options:  # type: ignore[override]
        return self._options(-1)

    def _options(self, sign: int) -> Options:
        """Return Left's options for a `sign` of 1, and Right's for -1."""
        number, lead = self.number, self.ups * sign
        if lead == 0:
            if self.nimber > MOST_UNFOLDED:
                raise ValueTooLarge(f"Only nimbers up to *{MOST_UNFOLDED} can list their options.")
            return tuple(simple(number, 0, smaller) for smaller in range(self.nimber))
        if lead < 0:
            return (simple(number, self.ups + sign, self.nimber ^ 1),)
        if lead == self.nimber == 1:  # ^* is {0,*|0}
            return (simple(number), simple(number, 0, 1))
        return (simple(number),)


_FORMS: WeakValueDictionary[Hashable, Form] = WeakValueDictionary()
_STORING = threading.Lock()


def simple(number: int, ups: int = 0, nimber: int = 0) -> Form:
    """Return the form of a number, in the units of `dyadic`, plus ups, plus a nimber."""
    key = (number, ups, nimber)
    if form := _FORMS.get(key):
        return form
    whole_part = abs(number) >> BITS
    if (whole_part | abs(ups) | nimber) >> BITS:
        raise ValueTooLarge(f"A number, a count of ups or a nimber must be less than 2^{BITS}.")
    return _store(key, Simple(number, ups, nimber))


def from_canonical(left: Collection[Form], right: Collection[Form]) -> Form:
    """Return {left | right}. It must be no number, and have no dominated or reversible option."""
    key = (frozenset(left), frozenset(right))
    return _FORMS.get(key) or _store_new(key, Form(tuple(left), tuple(right)))


def interned(form: Form) -> Form:
    """Return the one stored copy of a canonical form. That is itself, if it is the first."""
    key = (frozenset(form.left), frozenset(form.right))
    return _FORMS.get(key) or _store_new(key, form)


def _store_new(key: tuple[frozenset[Form], frozenset[Form]], form: Form) -> Form:
    may_be_simple = form.depth == 1 and form.left_stop == form.right_stop
    if may_be_simple and (found := _as_simple(*key)):
        return found
    if form.depth > MOST_DEPTH:
        raise too_deep()
    return _store(key, form)


def too_deep() -> ValueTooLarge:
    return ValueTooLarge(f"The value is nested too deeply: the limit is {MOST_DEPTH} levels.")


def _store(key: Hashable, form: Form) -> Form:
    with _STORING:
        return _FORMS.setdefault(key, form)


def _as_simple(left: frozenset[Form], right: frozenset[Form]) -> Form | None:
    """Return a canonical {left | right} as a number plus ups plus a nimber, if it is one."""
    options = [option for option in left | right if isinstance(option, Simple)]
    if len(options) < len(left | right) or len({option.number for option in options}) > 1:
        return None
    number = options[0].number
    base, star = simple(number), simple(number, 0, 1)
    if left == right:
        is_nimber = all(not option.ups and option.nimber < len(left) for option in options)
        return simple(number, 0, len(left)) if is_nimber else None
    for sign, mine, theirs in ((1, left, right), (-1, right, left)):
        if mine == {base, star} and theirs == {base}:
            return simple(number, sign, 1)
        for option in options:
            if mine == {base} and theirs == {option} and option.ups * sign >= 0:
                return simple(number, option.ups + sign, option.nimber ^ 1)
    return None


ZERO = simple(0)

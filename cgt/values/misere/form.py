"""Misère canonical forms, as in On Numbers and Games, chapter 12.

Two impartial games are equal if they have the same misère outcome in every sum. By Conway's theorem
there is just one simplest game among equals. A game G simplifies to H if it has all of H's options,
and each of its others has a move to H. If H is 0, G must also be a win for the player to move.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from operator import attrgetter
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from cgt.errors import InputError, ValueTooLarge
from cgt.protocol import Outcome
from cgt.values.memo import count_step, remember
from cgt.values.misere.genus import Genus, Summary, summary_of
from cgt.values.misere.notation import read, write

if TYPE_CHECKING:
    from typing import TypeAlias

    Given: TypeAlias = "MisereForm | int | str | Iterable[Given]"

LARGEST_HEAP = 2000  # as the form of a heap holds the square of its size

_BIRTHDAY, _SUMMARY = attrgetter("birthday"), attrgetter("_summary")
_FORMS: "WeakValueDictionary[frozenset[MisereForm], MisereForm]" = WeakValueDictionary()
_LOCK = threading.Lock()  # lest two threads each make the same form
_SUMS: "dict[tuple[MisereForm, MisereForm], MisereForm]" = {}


class MisereForm:
    """The simplest impartial game that plays like a given one in every misère sum.

    Make one from a Nim heap's size, from its text, or from a list of its options. Equal forms are
    the same object.

    >>> from cgt.values import MisereForm
    >>> two = MisereForm(2)
    >>> two + two, (two + two).outcome, (two + two).genus
    (*[2[2]], Outcome.LOSS, 0^0)
    >>> MisereForm([0, 1, 3]), MisereForm([[2], 1]), MisereForm("*[32]") == two + two
    (*[2], *[2#1], True)

    Attributes:
        options: The forms that one move reaches.
        birthday: The most moves that it can last.
        is_loss: Whether the player to move loses.
    """

    __slots__ = ("__weakref__", "_summary", "birthday", "is_loss", "options")

    options: "frozenset[MisereForm]"
    birthday: int
    is_loss: bool
    _summary: Summary | None

    def __new__(cls, given: "Given") -> "MisereForm":
        if isinstance(given, MisereForm):
            return given
        if isinstance(given, Integral) and not isinstance(given, bool):
            return nim_heap(int(given))
        if isinstance(given, str):
            return read(given, MisereForm)
        if isinstance(given, Iterable):
            return simplified(frozenset(map(MisereForm, given)))
        raise InputError(f"Expected a heap's size, a form's text or some options, not {given!r}.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A misère form cannot be changed.")

    @property
    def outcome(self) -> Outcome:
        """The outcome for the player to move, in misère play."""
        return Outcome.LOSS if self.is_loss else Outcome.WIN

    @property
    def genus(self) -> Genus:
        """How it plays in misère sums with Nim heaps."""
        for form in followers(self, is_done=_SUMMARY):
            _set(form, "_summary", summary_of(frozenset(map(_SUMMARY, form.options))))
        assert self._summary is not None
        return self._summary.genus

    def __add__(self, other: "MisereForm") -> "MisereForm":
        return add(self, other) if isinstance(other, MisereForm) else NotImplemented

    def __radd__(self, other: int) -> "MisereForm":
        """Let `sum` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __str__(self) -> str:
        return write(list(followers(self)))

    def __repr__(self) -> str:
        try:
            return str(self)
        except ValueTooLarge:
            return f"<a misère form of birthday {self.birthday}, too long to write>"

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = {form: number for number, form in enumerate(followers(self))}
        return _unpickled, ([[numbers[option] for option in form.options] for form in numbers],)


_set = object.__setattr__


def of_canonical(options: frozenset[MisereForm]) -> MisereForm:
    """Return the form with some options, which are known not to simplify."""
    with _LOCK:
        if (form := _FORMS.get(options)) is None:
            form = _FORMS[options] = object.__new__(MisereForm)
            _set(form, "options", options)
            _set(form, "birthday", 1 + max(map(_BIRTHDAY, options), default=-1))
            _set(form, "is_loss", bool(options) and not any(each.is_loss for each in options))
            _set(form, "_summary", None)
    return form


ZERO = of_canonical(frozenset())


def simplified(options: frozenset[MisereForm]) -> MisereForm:
    """Return the form of the game that has some forms as its options."""
    if options:
        # If any option reverts to a simpler game, one of the latest born does.
        for simpler in max(options, key=_BIRTHDAY).options:
            if simpler is ZERO and not any(option.is_loss for option in options):
                continue
            if simpler.options < options and all(
                simpler in option.options for option in options - simpler.options
            ):
                return simpler
    return of_canonical(options)


def nim_heap(size: int) -> MisereForm:
    if size < 0:
        raise InputError(f"A Nim heap has 0 or more counters, not {size}.")
    if size > LARGEST_HEAP:
        raise ValueTooLarge(f"A misère form takes Nim heaps of up to {LARGEST_HEAP:,}.")
    heap = ZERO
    for _ in range(size):
        count_step()
        heap = of_canonical(heap.options | {heap})
    return heap


def add(a: MisereForm, b: MisereForm) -> MisereForm:
    """Return the form of a sum, with no recursion."""
    found: dict[tuple[MisereForm, MisereForm], MisereForm] = {}  # as the cache may be emptied

    def known(pair: tuple[MisereForm, MisereForm]) -> MisereForm | None:
        if ZERO in pair:
            return pair[pair[0] is ZERO]
        return found.get(pair) or _SUMS.get(pair)

    stack = [(a, b)]
    while stack:
        x, y = pair = stack.pop()
        if (form := known(pair)) is None:
            moves = [(option, y) for option in x.options] + [(x, option) for option in y.options]
            options = list(map(known, moves))
            if None in options:
                stack += [pair, *(move for move, at in zip(moves, options, strict=True) if not at)]
                continue
            form = remember(_SUMS, pair, simplified(frozenset(filter(None, options))))
        found[pair] = form
    return found[a, b]


def followers(
    root: MisereForm, is_done: Callable[[MisereForm], object] | None = None
) -> Iterator[MisereForm]:
    """Yield all that play from a form reaches, each after its options, unless it `is_done`."""
    seen = {root}
    stack = [] if is_done and is_done(root) else [(root, iter(root.options))]
    while stack:
        for option in stack[-1][1]:
            if option not in seen and not (is_done and is_done(option)):
                seen.add(option)
                stack.append((option, iter(option.options)))
                break
        else:
            yield stack.pop()[0]


def _unpickled(options_by_number: list[list[int]]) -> MisereForm:
    forms: list[MisereForm] = []
    for options in options_by_number:
        forms.append(simplified(frozenset(forms[number] for number in options)))
    return forms[-1]

"""Read and write misère forms, in Conway's notation as CGSuite sets it in plain text.

*[3]          a Nim heap                       *[2#]     the game whose only option is *2
*[{12}]       one of two digits                *[2[2]]   the sum *2 + *2
*[42]         the options *4 and *2            *[2[#1]]  *2#, plus *1
*[(42)1]      the options *[42] and *1
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cgt.errors import InputError, ValueTooLarge
from cgt.values.memo import bounded, guarded

if TYPE_CHECKING:
    from cgt.values.misere.form import MisereForm

LONGEST = 100_000  # characters
HEAP = r"[0-9]|\{[0-9]{1,9}\}"
TOKEN = re.compile(rf"{HEAP}|#|\[(?:{HEAP}|#)+\]|[()]")
SUBSCRIPT = re.compile(rf"{HEAP}|#")

Order: TypeAlias = tuple[int, "tuple[Any, ...]", bool]


class Term(NamedTuple):
    """A form as it is written: a heap or a list in parentheses, and then any subscripts."""

    base: str
    subscripts: str
    order: Order  # by its even part's birthday, then by that part's options, and then even first

    @property
    def is_odd(self) -> bool:
        """Whether adding *1 makes it simpler."""
        return self.order[2]

    def __str__(self) -> str:
        is_bare = not self.subscripts.strip("#")
        return self.base + (self.subscripts if is_bare else f"[{self.subscripts}]")


def write(followers: list[MisereForm]) -> str:
    """Write the last of some forms, which each come after their options."""
    return guarded(_write, followers)


def _write(followers: list[MisereForm]) -> str:
    terms: dict[MisereForm, Term] = {}
    for form in followers:
        term = terms[form] = _term(form, terms)
        if len(term.base) + len(term.subscripts) > LONGEST:
            raise ValueTooLarge(f"The misère form takes over {LONGEST:,} characters to write.")
    is_list = term.base.startswith("(") and not term.subscripts
    return f"*[{term.base[1:-1] if is_list else term}]"


def _term(form: MisereForm, terms: dict[MisereForm, Term]) -> Term:
    """Write a form, given the terms of its options."""
    options = sorted(form.options, key=lambda option: terms[option].order, reverse=True)
    size = form.genus.nim_heap
    if size is not None:
        even = options[0] if size % 2 else None
    else:
        even = next((option for option in options if _is_sum(form, option, 1, terms)), None)
    if even:
        order = *terms[even].order[:2], True
    else:
        order = form.birthday, tuple(terms[option].order for option in options), False
    if size is not None:
        return Term(_heap(size), "", order)
    if len(options) == 1:
        return Term(terms[options[0]].base, terms[options[0]].subscripts + "#", order)
    for option in options:  # the greatest first, so that *4 + *2 is 4[2]
        added = form.genus.grundy ^ option.genus.grundy
        if added > 1 and _is_sum(form, option, added, terms):
            return Term(terms[option].base, terms[option].subscripts + _heap(added), order)
    if even:
        return Term(terms[even].base, terms[even].subscripts + "1", order)
    return Term(f"({''.join(str(terms[option]) for option in options)})", "", order)


def _is_sum(form: MisereForm, option: MisereForm, size: int, terms: dict[MisereForm, Term]) -> bool:
    """Return whether a form is an even option of its own, plus a Nim heap of some size."""
    if terms[option].is_odd or form.birthday != option.birthday + size:
        return False
    return len(form.options) <= len(option.options) + size and option + type(form)(size) is form


def _heap(size: int) -> str:
    return str(size) if size < 10 else f"{{{size}}}"


def read(text: str, make: type[MisereForm]) -> MisereForm:
    """Return the form that some text stands for: one such as *[2#1], or a sum of those.

    `make` is the class, which is passed in because its module imports this one.
    """
    total = make(0)
    with bounded("Give a smaller form."):
        for summand in "".join(text.split()).split("+"):
            if not (summand.startswith("*[") and summand.endswith("]")):
                raise _unreadable(text, "write it as *[...], such as *[2#1]")
            total += _read_options(summand[2:-1], text, make)
    return total


def _read_options(inside: str, text: str, make: type[MisereForm]) -> MisereForm:
    lists: list[list[MisereForm]] = [[]]  # the terms so far, within each parenthesis that is open
    at = 0
    while at < len(inside):
        if not (found := TOKEN.match(inside, at)):
            raise _unreadable(text, f"it cannot go on with {inside[at:][:10]!r}")
        token, at = found[0], found.end()
        if token == "(":
            lists.append([])
        elif token == ")":
            if len(lists) == 1:
                raise _unreadable(text, "a parenthesis is closed that was not opened")
            closed = _game_of(lists.pop(), text, make)
            lists[-1].append(closed)
        elif token[0] not in "#[":
            lists[-1].append(make(_size(token)))
        elif not lists[-1]:
            raise _unreadable(text, f"{token} must follow a game")
        else:
            for mark in SUBSCRIPT.findall(token):
                form = lists[-1].pop()
                is_option = mark == "#"
                lists[-1].append(make([form]) if is_option else form + make(_size(mark)))
    if len(lists) > 1:
        raise _unreadable(text, "a parenthesis is not closed")
    return _game_of(lists[0], text, make)


def _size(heap: str) -> int:
    return int(heap.strip("{}"))


def _game_of(terms: list[MisereForm], text: str, make: type[MisereForm]) -> MisereForm:
    """One term stands for itself, and several are options."""
    if not terms:
        raise _unreadable(text, "some brackets are empty. The game with no move is *[0]")
    return terms[0] if len(terms) == 1 else make(terms)


def _unreadable(text: str, problem: str) -> InputError:
    shown = text if len(text) <= 60 else f"{text[:60]}..."
    return InputError(f"Cannot read the misère form {shown!r}: {problem}.")

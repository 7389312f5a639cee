"""Regular expressions with a constant pattern: a backtracking machine, and `re` on top of it."""

import re
from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeAlias

from cgt.compiler.library import regex_parser as op
from cgt.compiler.library.intrinsics import (
    NOTHING,
    as_count,
    at,
    fields,
    freeze,
    is_known,
    make_struct,
    new,
    push,
    push_all,
    put,
    refuse,
    shorten,
    size,
    slice_view,
    spend_fuel,
    trap,
)
from cgt.compiler.library.marks import SyntheticClass, noinline
from cgt.compiler.library.regex_parser import ROW, Regex, number_of, parsed, parsed_template
from cgt.compiler.library.sequences import are_equal
from cgt.compiler.library.strings import is_plain

UNSET = -1  # in a slot
FORGOTTEN = 0  # on the stack, for a fork that is cut: none leads to the first instruction


@noinline
def _run(
    program: tuple[int, ...], slots: list[int], text: str, first: int, last: int, least_end: int
) -> bool:
    """Find the first match that starts in `first..last` and ends at or after `least_end`.

    Fill the slots from it, and return whether there is one. The stack holds pairs: a fork's other
    branch with its position in the text, or ~slot with the value to restore to that slot.
    """
    stack: list[tuple[int, int]] = new(list)
    end = size(text)
    here, position = 0, first
    while True:
        spend_fuel(1)
        kind, x, y = at(program, here), at(program, here + 1), at(program, here + 2)
        step, holds = 1, True
        if kind == op.RANGE:
            holds = position < end and x <= ord(at(text, position)) <= y
            position += 1
        elif kind == op.CHOICE:
            holds = position < end and _is_among(ord(at(text, position)), program, here, x)
            position, step = position + 1, x + 1
        elif kind == op.SAVE or kind == op.HOLD:
            push(stack, (~x, at(slots, x)))
            put(slots, x, position if kind == op.SAVE else size(stack))
        elif kind == op.FORK:
            push(stack, (here + ROW * y, position))
            step = x
        elif kind == op.JUMP:
            step = x
        elif kind == op.PLAIN:
            if position < end and not is_plain(ord(at(text, position))):
                trap()
        elif kind == op.CUT:
            for index in range(at(slots, x), size(stack)):
                if at(stack, index)[0] > 0:
                    put(stack, index, (FORGOTTEN, 0))
            position = at(slots, y)
        elif kind == op.BACK:
            position -= x
            holds = position >= 0
        elif kind == op.BACKREFERENCE:
            start, stop = at(slots, 2 * x), at(slots, 2 * x + 1)
            before, position = position, position + stop - start
            holds = stop != UNSET and position <= end
            holds = holds and are_equal(
                slice_view(text, start, stop), slice_view(text, before, position)
            )
        elif kind == op.START:
            holds = position == 0
        elif kind == op.END:
            holds = position == end or (position + x == end and at(text, position) == "\n")
        elif kind == op.ACCEPT and position >= least_end:
            return True
        else:
            holds = False
        here += ROW * step
        while not holds:
            if size(stack):
                here, position = at(stack, size(stack) - 1)
                shorten(stack, size(stack) - 1)
                if here < 0:
                    put(slots, ~here, position)
                holds = here > 0
            elif first < last:
                first += 1
                here, position, holds = 0, first, True
            else:
                return False


def _is_among(code: int, program: tuple[int, ...], here: int, count: int) -> bool:
    for row in range(here + ROW, here + ROW * (count + 1), ROW):
        if at(program, row + 1) <= code <= at(program, row + 2):
            return True
    return False


class _Found(SyntheticClass):
    """The class of a match, which is a struct of its regex, its text and its slots."""

    __name__ = "Match"
    imitates = re.Match


FOUND = _Found()


class _Match(Protocol):
    """A match, as compiled code sees it. The class `Match` below implements it."""

    def __getitem__(self, group: int | str, /) -> str | None: ...
    def groups(self, default: str | None = None) -> tuple[str | None, ...]: ...
    def span(self) -> tuple[int, int]: ...
    def start(self) -> int: ...
    def end(self) -> int: ...


Replacement: TypeAlias = str | Callable[[_Match], str]


def _regex(pattern: Any, flags: int = 0) -> Regex:
    if not (is_known(pattern) and is_known(flags)):
        refuse("a regular expression compiles only if its pattern is a constant")
    regex = parsed(pattern, flags)
    if isinstance(regex, str):
        refuse(regex)
    return regex


def _window(text: object, pos: int = 0, endpos: int = NOTHING) -> tuple[str, int]:
    """Return the text up to `endpos`, and the index to start from.

    The text is always a string in memory, so that one compiled machine serves every call.
    """
    if not isinstance(text, str):
        trap()
    end = size(text) if endpos is NOTHING else max(0, min(as_count(endpos), size(text)))
    first = max(0, min(as_count(pos), size(text)))
    if first > end:
        trap()  # where `re` finds some empty matches but not others
    return slice_view(text, 0, end), first


def _find(regex: Regex, text: str, first: int, last: int, least_end: int) -> _Match | None:
    slots: list[int] = new(list)
    for _ in range(regex.slots):
        push(slots, UNSET)
    if _run(regex.program, slots, text, first, last, least_end):
        return make_struct(FOUND, regex, text, freeze(slots, tuple))
    return None


def _matches(regex: Regex, text: str, first: int, count: int = 0) -> Iterator[_Match]:
    """Yield the matches from an index on: at most `count` of them, unless that is 0."""
    least_end, done = 0, 0
    while count == 0 or done < count:
        found = _find(regex, text, first, size(text), least_end)
        if found is None:
            return
        start, first = found.span()
        # An empty match may follow any match but an empty one at the same place.
        least_end, done = first + 1 if start == first else 0, done + 1
        yield found


def _parts(found: _Match) -> tuple[Regex, str, tuple[int, ...]]:
    if is_known(found):
        refuse("a match in a constant string compiles only where it is given constants")
    return fields(found)


def _text_of(found: _Match, group: int | str, default: str | None) -> str | None:
    start, stop = Match.span(found, group)
    if not (is_known(group) and group == 0) and stop == UNSET:
        return default
    return slice_view(_parts(found)[1], start, stop)


class Match:
    def __bool__(self: _Match) -> bool:
        return True

    def __getitem__(self: _Match, group: int | str) -> str | None:
        return _text_of(self, group, None)

    def group(
        self: _Match, group: int | str = 0, /, *others: int | str
    ) -> str | tuple[str | None, ...] | None:
        return tuple([self[each] for each in (group, *others)]) if size(others) else self[group]

    def groups(self: _Match, default: str | None = None) -> tuple[str | None, ...]:
        count = _parts(self)[0].groups
        return tuple([_text_of(self, group, default) for group in range(1, count + 1)])

    def span(self: _Match, group: int | str = 0, /) -> tuple[int, int]:
        regex, _, slots = _parts(self)
        if isinstance(group, str) and not is_known(group):
            refuse("the name of a group compiles only if it is a constant")
        number = number_of(regex, group) if isinstance(group, str) else as_count(group)
        if not 0 <= number <= regex.groups:
            raise IndexError
        return at(slots, 2 * number), at(slots, 2 * number + 1)

    def start(self: _Match, group: int | str = 0, /) -> int:
        return Match.span(self, group)[0]

    def end(self: _Match, group: int | str = 0, /) -> int:
        return Match.span(self, group)[1]


def _template(regex: Regex, replacement: Replacement) -> tuple[int | Replacement, ...]:
    """Split a replacement into parts, each a text, the number of a group or a function."""
    if isinstance(replacement, str):
        if is_known(replacement):
            parts = parsed_template(regex, replacement)
            if isinstance(parts, str):
                refuse(parts)
            return parts
        if "\\" in replacement:
            trap()
    elif not callable(replacement):
        trap()
    return (replacement,)


def _write(result: list[str], parts: tuple[Any, ...], found: _Match) -> None:
    if size(parts):
        part = parts[0]
        if isinstance(part, int):
            part = _text_of(found, part, "")
        text = part if isinstance(part, str) else part(found)
        if not isinstance(text, str):
            trap()
        push_all(result, text)
        _write(result, parts[1:], found)


class Pattern:
    def search(self: object, string: str, pos: int = 0, endpos: int = NOTHING) -> _Match | None:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, size(text), 0)

    def match(self: object, string: str, pos: int = 0, endpos: int = NOTHING) -> _Match | None:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, first, 0)

    def fullmatch(self: object, string: str, pos: int = 0, endpos: int = NOTHING) -> _Match | None:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, first, size(text))

    def finditer(
        self: object, string: str, pos: int = 0, endpos: int = NOTHING
    ) -> Iterator[_Match]:
        text, first = _window(string, pos, endpos)
        return _matches(_regex(self), text, first)

    def findall(
        self: object, string: str, pos: int = 0, endpos: int = NOTHING
    ) -> list[str | tuple[str | None, ...] | None]:
        groups = _regex(self).groups
        return [
            found.groups("") if groups > 1 else _text_of(found, groups, "")
            for found in Pattern.finditer(self, string, pos, endpos)
        ]

    def sub(self: object, repl: Replacement, string: str, count: int = 0) -> str:
        regex = _regex(self)
        result: list[str] = new(list)
        parts = _template(regex, repl)
        text, kept = _window(string)
        for found in _matches(regex, text, 0, as_count(count)):
            push_all(result, slice_view(text, kept, found.start()))
            _write(result, parts, found)
            kept = found.end()
        push_all(result, slice_view(text, kept, size(text)))
        return freeze(result, str)

    def split(self: object, string: str, maxsplit: int = 0) -> list[str | None]:
        regex = _regex(self)
        result: list[str | None] = new(list)
        text, kept = _window(string)
        for found in _matches(regex, text, 0, as_count(maxsplit)):
            push(result, slice_view(text, kept, found.start()))
            if regex.groups:
                for group in found.groups():
                    push(result, group)
            kept = found.end()
        push(result, slice_view(text, kept, size(text)))
        return result


def search(pattern: str | re.Pattern[str], string: str, flags: int = 0) -> _Match | None:
    return Pattern.search(_regex(pattern, flags).pattern, string)


def match(pattern: str | re.Pattern[str], string: str, flags: int = 0) -> _Match | None:
    return Pattern.match(_regex(pattern, flags).pattern, string)


def fullmatch(pattern: str | re.Pattern[str], string: str, flags: int = 0) -> _Match | None:
    return Pattern.fullmatch(_regex(pattern, flags).pattern, string)


def finditer(pattern: str | re.Pattern[str], string: str, flags: int = 0) -> Iterator[_Match]:
    return Pattern.finditer(_regex(pattern, flags).pattern, string)


def findall(
    pattern: str | re.Pattern[str], string: str, flags: int = 0
) -> list[str | tuple[str | None, ...] | None]:
    return Pattern.findall(_regex(pattern, flags).pattern, string)


def sub(
    pattern: str | re.Pattern[str], repl: Replacement, string: str, count: int = 0, flags: int = 0
) -> str:
    return Pattern.sub(_regex(pattern, flags).pattern, repl, string, count)


def split(
    pattern: str | re.Pattern[str], string: str, maxsplit: int = 0, flags: int = 0
) -> list[str | None]:
    return Pattern.split(_regex(pattern, flags).pattern, string, maxsplit)

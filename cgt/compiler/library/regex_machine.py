"""Regular expressions with a constant pattern: a machine that backtracks, and `re` on top of it."""

import re
from collections.abc import Iterator
from typing import Any

from cgt.compiler.library import regex_parser as op
from cgt.compiler.library.maker import Maker
from cgt.compiler.library.marks import apart
from cgt.compiler.library.primitives import (
    NOTHING,
    as_count,
    at,
    fields,
    frozen,
    give_up,
    is_known,
    make,
    new,
    push,
    push_all,
    put,
    refuse,
    section,
    shorten,
    size,
    spend,
)
from cgt.compiler.library.regex_parser import ROW, number_of, parsed, parsed_template
from cgt.compiler.library.sequences import are_equal
from cgt.compiler.library.strings import is_plain

UNSET = -1  # in a slot
FORGOTTEN = 0  # on the stack, for a fork that is cut: none leads to the first instruction


@apart
def _run(program: Any, slots: Any, text: str, first: int, last: int, least_end: int) -> bool:
    """Fill the slots from the first match to start from `first` to `last` and reach `least_end`.

    The stack holds pairs: a fork's other way and its position, or ~slot and what that held.
    """
    stack, end = new(list), size(text)
    here, position = 0, first
    while True:
        spend(1)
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
                give_up()
        elif kind == op.CUT:
            for index in range(at(slots, x), size(stack)):
                if at(stack, index)[0] > 0:
                    put(stack, index, (FORGOTTEN, 0))
            position = at(slots, y)
        elif kind == op.BACK:
            position -= x
            holds = position >= 0
        elif kind == op.AGAIN:
            start, stop = at(slots, 2 * x), at(slots, 2 * x + 1)
            before, position = position, position + stop - start
            holds = stop != UNSET and position <= end
            holds = holds and are_equal(section(text, start, stop), section(text, before, position))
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


def _is_among(code: int, program: Any, here: int, count: int) -> bool:
    for row in range(here + ROW, here + ROW * (count + 1), ROW):
        if at(program, row + 1) <= code <= at(program, row + 2):
            return True
    return False


class _Found(Maker):
    """The record of a match, which holds its regex, its text and its slots."""

    __name__ = "Match"
    imitates = re.Match


FOUND = _Found()


def _regex(pattern: Any, flags: Any = 0) -> Any:
    if not (is_known(pattern) and is_known(flags)):
        refuse("a regular expression compiles only if its pattern is a constant")
    regex = parsed(pattern, flags)
    if isinstance(regex, str):
        refuse(regex)
    return regex


def _window(text: Any, pos: int = 0, endpos: Any = NOTHING) -> tuple[str, int]:
    """The text, always as a string in memory so that one machine serves, and where to start."""
    if not isinstance(text, str):
        give_up()
    end = size(text) if endpos is NOTHING else max(0, min(as_count(endpos), size(text)))
    first = max(0, min(as_count(pos), size(text)))
    if first > end:
        give_up()  # where `re` finds some empty matches but not others
    return section(text, 0, end), first


def _find(regex: Any, text: str, first: int, last: int, least_end: int) -> Any:
    slots = new(list)
    for _ in range(regex.slots):
        push(slots, UNSET)
    if _run(regex.program, slots, text, first, last, least_end):
        return make(FOUND, regex, text, frozen(slots, tuple))
    return None


def _matches(regex: Any, text: str, first: int, count: int = 0) -> Iterator[Any]:
    """All of them, or at most `count` if that is not 0."""
    least_end, done = 0, 0
    while count == 0 or done < count:
        found = _find(regex, text, first, size(text), least_end)
        if found is None:
            return
        start, first = found.span()
        # An empty match may follow any match but an empty one at the same place.
        least_end, done = first + 1 if start == first else 0, done + 1
        yield found


def _parts(found: Any) -> Any:
    if is_known(found):
        refuse("a match in a constant string compiles only where it is given constants")
    return fields(found)


def _text_of(found: Any, group: Any, default: Any) -> Any:
    start, stop = Match.span(found, group)
    if not (is_known(group) and group == 0) and stop == UNSET:
        return default
    return section(_parts(found)[1], start, stop)


class Match:
    def __bool__(self: Any) -> bool:
        return True

    def __getitem__(self: Any, group: Any) -> Any:
        return _text_of(self, group, None)

    def group(self: Any, group: Any = 0, /, *others: Any) -> Any:
        return tuple([self[each] for each in (group, *others)]) if size(others) else self[group]

    def groups(self: Any, default: Any = None) -> Any:
        count = _parts(self)[0].groups
        return tuple([_text_of(self, group, default) for group in range(1, count + 1)])

    def span(self: Any, group: Any = 0, /) -> tuple[int, int]:
        regex, _, slots = _parts(self)
        if isinstance(group, str) and not is_known(group):
            refuse("the name of a group compiles only if it is a constant")
        number = number_of(regex, group) if isinstance(group, str) else as_count(group)
        if not 0 <= number <= regex.groups:
            raise IndexError
        return at(slots, 2 * number), at(slots, 2 * number + 1)

    def start(self: Any, group: Any = 0, /) -> int:
        return Match.span(self, group)[0]

    def end(self: Any, group: Any = 0, /) -> int:
        return Match.span(self, group)[1]


def _template(regex: Any, replacement: Any) -> Any:
    """The parts of a replacement: texts, numbers of groups, or a function."""
    if isinstance(replacement, str):
        if is_known(replacement):
            parts = parsed_template(regex, replacement)
            if isinstance(parts, str):
                refuse(parts)
            return parts
        if "\\" in replacement:
            give_up()
    elif not callable(replacement):
        give_up()
    return (replacement,)


def _write(result: Any, parts: Any, found: Any) -> None:
    if size(parts):
        part = parts[0]
        if isinstance(part, int):
            part = _text_of(found, part, "")
        text = part if isinstance(part, str) else part(found)
        if not isinstance(text, str):
            give_up()
        push_all(result, text)
        _write(result, parts[1:], found)


class Pattern:
    def search(self: Any, string: str, pos: int = 0, endpos: Any = NOTHING) -> Any:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, size(text), 0)

    def match(self: Any, string: str, pos: int = 0, endpos: Any = NOTHING) -> Any:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, first, 0)

    def fullmatch(self: Any, string: str, pos: int = 0, endpos: Any = NOTHING) -> Any:
        text, first = _window(string, pos, endpos)
        return _find(_regex(self), text, first, first, size(text))

    def finditer(self: Any, string: str, pos: int = 0, endpos: Any = NOTHING) -> Any:
        text, first = _window(string, pos, endpos)
        return _matches(_regex(self), text, first)

    def findall(self: Any, string: str, pos: int = 0, endpos: Any = NOTHING) -> Any:
        groups = _regex(self).groups
        return [
            found.groups("") if groups > 1 else _text_of(found, groups, "")
            for found in Pattern.finditer(self, string, pos, endpos)
        ]

    def sub(self: Any, repl: Any, string: str, count: int = 0) -> Any:
        regex, result = _regex(self), new(list)
        parts = _template(regex, repl)
        text, kept = _window(string)
        for found in _matches(regex, text, 0, as_count(count)):
            push_all(result, section(text, kept, found.start()))
            _write(result, parts, found)
            kept = found.end()
        push_all(result, section(text, kept, size(text)))
        return frozen(result, str)

    def split(self: Any, string: str, maxsplit: int = 0) -> Any:
        regex, result = _regex(self), new(list)
        text, kept = _window(string)
        for found in _matches(regex, text, 0, as_count(maxsplit)):
            push(result, section(text, kept, found.start()))
            if regex.groups:
                for group in found.groups():
                    push(result, group)
            kept = found.end()
        push(result, section(text, kept, size(text)))
        return result


def search(pattern: Any, string: str, flags: Any = 0) -> Any:
    return Pattern.search(_regex(pattern, flags).pattern, string)


def match(pattern: Any, string: str, flags: Any = 0) -> Any:
    return Pattern.match(_regex(pattern, flags).pattern, string)


def fullmatch(pattern: Any, string: str, flags: Any = 0) -> Any:
    return Pattern.fullmatch(_regex(pattern, flags).pattern, string)


def finditer(pattern: Any, string: str, flags: Any = 0) -> Any:
    return Pattern.finditer(_regex(pattern, flags).pattern, string)


def findall(pattern: Any, string: str, flags: Any = 0) -> Any:
    return Pattern.findall(_regex(pattern, flags).pattern, string)


def sub(pattern: Any, repl: Any, string: str, count: int = 0, flags: Any = 0) -> Any:
    return Pattern.sub(_regex(pattern, flags).pattern, repl, string, count)


def split(pattern: Any, string: str, maxsplit: int = 0, flags: Any = 0) -> Any:
    return Pattern.split(_regex(pattern, flags).pattern, string, maxsplit)
